// A repository's contents, branches and settings.
#include "standin/github/api.hpp"
#include "standin/github/objects.hpp"
#include "support/git.hpp"

namespace standin::gh {
namespace {

Response compare_commits(Call& call) {
  const std::string base = call.commit(call.params["base"]), head = call.commit(call.params["head"]);
  const auto common = merge_base(call.repo, base, head);
  if (!common) throw Refusal(404, "No common ancestor between " + base + " and " + head + ".");
  const auto ahead = commits_between(call.repo, base, head), behind = commits_between(call.repo, head, base);
  Json json{
      {"base_commit", commit_json(call, base)},
      {"merge_base_commit", commit_json(call, *common)},
      {"status", ahead.empty() ? (behind.empty() ? "identical" : "behind") : (behind.empty() ? "ahead" : "diverged")},
      {"ahead_by", ahead.size()},
      {"behind_by", behind.size()},
      {"total_commits", ahead.size()},
      {"commits", Json::array()}};
  for (const char* key : {"url", "html_url", "permalink_url", "diff_url", "patch_url"})
    json[key] = web_url(call, "/compare/" + base + "..." + head);
  const std::size_t size = std::stoul(call.query("per_page", "250")), page = std::stoul(call.query("page", "1"));
  for (std::size_t i = (page - 1) * size; i < std::min(ahead.size(), page * size); ++i)
    json["commits"].push_back(commit_json(call, ahead[i]));
  if (page > 1) return ok(json);
  json["files"] = Json::array();
  for (const FileChange& file : changed_files(call.repo, base, head)) {
    if (json["files"].size() == 300) break;
    json["files"].push_back({{"filename", file.path},
                             {"status", "modified"},
                             {"sha", head},
                             {"additions", file.additions},
                             {"deletions", file.deletions},
                             {"changes", file.additions + file.deletions},
                             {"blob_url", json["url"]},
                             {"raw_url", json["url"]},
                             {"contents_url", json["url"]}});
  }
  return ok(json);
}

Response file_contents(Call& call) {
  const std::string path = call.params["path"], commit = call.commit(call.query("ref", "HEAD"));
  const auto entry = entry_at(call.repo, commit, path);
  if (!entry) not_found();
  if (entry->type != "blob") throw Refusal(400, "The stand-in lists no folders");
  std::string encoded = base64(entry->content);
  for (std::size_t at = 60; at < encoded.size(); at += 61) encoded.insert(at, "\n");
  const std::string url = api_url(call, "/contents");
  return ok({{"type", "file"},
             {"encoding", "base64"},
             {"content", encoded},
             {"size", entry->content.size()},
             {"path", path},
             {"name", rig::Path(path).filename().string()},
             {"sha", entry->oid},
             {"url", url},
             {"git_url", url},
             {"html_url", url},
             {"download_url", url},
             {"_links", {{"git", url}, {"html", url}, {"self", url}}}});
}

std::optional<Rules> rules_of_kind(const Call& call, bool classic) {
  const auto found = call.repo.rules.find(call.params.at("branch"));
  return found != call.repo.rules.end() && found->second.classic == classic ? std::optional(found->second)
                                                                            : std::nullopt;
}

Response show_branch(Call& call) {
  const std::string name = call.params["branch"], url = api_url(call, "/branches/" + name);
  if (!call.repo.branches.contains(name)) throw Refusal(404, "Branch not found");
  const auto rules = rules_of_kind(call, true);
  Json required{
      {"enforcement_level", rules ? "everyone" : "off"}, {"contexts", Json::array()}, {"checks", Json::array()}};
  for (Text check : rules.value_or(Rules{}).required_checks) {
    required["contexts"].push_back(check);
    required["checks"].push_back({{"context", check}, {"app_id", nullptr}});
  }
  return ok({{"name", name},
             {"commit", commit_json(call, call.repo.branches[name])},
             {"_links", {{"html", url}, {"self", url}}},
             {"protected", call.repo.rules.contains(name)},
             {"protection_url", url + "/protection"},
             {"protection", {{"enabled", rules.has_value()}, {"required_status_checks", required}}}});
}

Response list_rules(Call& call) {
  const Rules rules = rules_of_kind(call, false).value_or(Rules{});
  Json list = Json::array(), checks = Json::array();
  const auto add = [&](const char* type, const Json& parameters) {
    list.push_back({{"type", type},
                    {"parameters", parameters},
                    {"ruleset_source_type", "Repository"},
                    {"ruleset_source", call.repo.name},
                    {"ruleset_id", 1}});
  };
  for (Text check : rules.required_checks) checks.push_back({{"context", check}});
  if (!checks.empty())
    add("required_status_checks",
        {{"required_status_checks", checks}, {"strict_required_status_checks_policy", rules.up_to_date}});
  if (rules.required_approvals || rules.resolved_threads) {
    add("pull_request", {{"required_approving_review_count", rules.required_approvals},
                         {"required_review_thread_resolution", rules.resolved_threads},
                         {"dismiss_stale_reviews_on_push", false},
                         {"require_code_owner_review", false},
                         {"require_last_push_approval", false}});
  }
  if (rules.merge_queue) {
    add("merge_queue", {{"check_response_timeout_minutes", 60},
                        {"grouping_strategy", "ALLGREEN"},
                        {"max_entries_to_build", 5},
                        {"max_entries_to_merge", 5},
                        {"merge_method", "SQUASH"},
                        {"min_entries_to_merge", 1},
                        {"min_entries_to_merge_wait_minutes", 5}});
  }
  return paged(call, list);
}

void add_settings_routes(Api& api) {
  api.repo_route(
      "GET", "/actions/organization-variables", "variables",
      [](Call& call) { return paged(call, Json::array(), "variables"); }, Access::write);
  api.repo_route(
      "GET", "/actions/permissions", "administration",
      [](Call& call) {
        return ok({{"enabled", call.repo.actions_enabled}});
      },
      Access::admin);
  api.repo_route(
      "GET", "/actions/permissions/workflow", "administration",
      [](Call& call) {
        return ok({{"default_workflow_permissions", call.repo.default_workflow_permissions},
                   {"can_approve_pull_request_reviews", call.repo.actions_may_approve}});
      },
      Access::admin);
  const auto named = [](const Call& call, Text name) {
    return Json{{"name", name}, {"created_at", time_json(call.site.now())}, {"updated_at", time_json(call.site.now())}};
  };
  api.repo_route(
      "GET", "/actions/secrets", "secrets",
      [=](Call& call) {
        Json list = Json::array();
        for (Text name : call.repo.secrets) list.push_back(named(call, name));
        return paged(call, list, "secrets");
      },
      Access::write);
  api.repo_route(
      "GET", "/actions/organization-secrets", "secrets",
      [](Call& call) { return paged(call, Json::array(), "secrets"); }, Access::write);
  api.repo_route(
      "GET", "/actions/variables", "variables",
      [=](Call& call) {
        Json list = Json::array();
        for (const auto& [name, value] : call.repo.variables) {
          list.push_back(named(call, name));
          list.back()["value"] = value;
        }
        return paged(call, list, "variables");
      },
      Access::write);
}

}  // namespace

void add_repository_routes(Api& api) {
  api.repo_route("GET", "", "metadata", [](Call& call) {
    Json json = repo_json(call.site, call.repo);
    const Access access = call.by.kind == TokenKind::personal ? access_of(call.repo, call.by) : Access::none;
    json["permissions"] = {{"admin", access >= Access::admin},
                           {"maintain", access >= Access::maintain},
                           {"push", access >= Access::write},
                           {"triage", access >= Access::triage},
                           {"pull", access >= Access::read}};
    return ok(json);
  });
  api.repo_route("GET", "/compare/{base*}...{head*}", "contents", compare_commits);
  api.repo_route("GET", "/contents/{path*}", "contents", file_contents);
  api.repo_route("GET", "/branches/{branch*}", "contents", show_branch);
  api.repo_route("GET", "/rules/branches/{branch*}", "metadata", list_rules);
  api.repo_route("POST", "/dispatches", "contents", [](Call& call) {
    dispatch(call, call.body.at("event_type"), call.body.value("client_payload", Json::object()));
    return no_content();
  });
  add_settings_routes(api);
}

}  // namespace standin::gh
