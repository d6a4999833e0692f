#include "standin/github/shapes.hpp"

#include <fmt/chrono.h>

#include <sstream>

#include "standin/github/objects.hpp"

namespace standin::gh {
namespace {

// GitHub's objects carry many fields that no client here reads, but that its schema requires.
void fill(Json& object, Text names, const Json& value) {
  std::istringstream in(names);
  for (std::string name; in >> name;) object[name] = value;
}

void fill_urls(Json& object, Text names) {
  const std::string base = object.at("url");
  std::istringstream in(names);
  for (std::string name; in >> name;) object[name + "_url"] = base + "/" + name;
}

void fill_links(Json& object, Text names) { fill(object["_links"], names, {{"href", object.at("html_url")}}); }

Json entity(Text kind, Id id, Text url) { return {{"id", id}, {"node_id", node_id(kind, id)}, {"url", url}}; }

Json authored(const Act& act, Text kind, const Comment& comment, Text url, Text html_url) {
  Json json = entity(kind, comment.id, url);
  json["html_url"] = html_url;
  json["user"] = user_json(act.site, comment.by);
  json["body"] = comment.body;
  json["author_association"] = association(act.repo, comment.by);
  json["created_at"] = time_json(comment.created_at);
  json["updated_at"] = time_json(std::max(comment.created_at, comment.edited_at));
  return json;
}

Json item_json(const Act& act, const Issue& item, Text kind, Text folder) {
  Json json = authored(act, kind, item, api_url(act, fmt::format("/{}/{}", folder, item.number)), item_url(act, item));
  json.update({{"number", item.number},
               {"title", item.title},
               {"body", or_null(item.body)},
               {"state", item.open() ? "open" : "closed"},
               {"closed_at", time_json(item.closed_at)},
               {"updated_at", time_json(item.updated_at)},
               {"locked", false},
               {"labels", Json::array()}});
  for (Text name : item.labels) json["labels"].push_back(label_json(act, name));
  fill(json, "assignee milestone", nullptr);
  return json;
}

Json side_json(const Act& act, const Repo& repo, Text branch, Text sha) {
  const std::string owner = repo.name.substr(0, repo.name.find('/'));
  return {{"label", owner + ":" + branch},
          {"ref", branch},
          {"sha", sha},
          {"user", user_json(act.site, owner)},
          {"repo", repo_json(act.site, repo)}};
}

// GitHub leaves out pull requests from forks.
Json pulls_at(const Act& act, Text sha) {
  Json pulls = Json::array();
  const Json repo{
      {"id", act.repo.id}, {"url", api_url(act)}, {"name", act.repo.name.substr(act.repo.name.find('/') + 1)}};
  for (const auto& [number, pull] : act.repo.pulls) {
    if (!pull.open() || pull.head != sha || pull.head_repo != act.repo.name) continue;
    pulls.push_back({{"id", pull.id},
                     {"number", number},
                     {"url", api_url(act, fmt::format("/pulls/{}", number))},
                     {"head", {{"ref", pull.branch}, {"sha", pull.head}, {"repo", repo}}},
                     {"base", {{"ref", pull.base}, {"sha", pull.base_sha}, {"repo", repo}}}});
  }
  return pulls;
}

Json dated(Json json, Time time) {
  fill(json, "created_at updated_at", time_json(time));
  return json;
}

}  // namespace

Json time_json(Time time) {
  if (time == 0) return nullptr;
  std::tm parts{};
  return fmt::format("{:%FT%T}Z", *gmtime_r(&time, &parts));
}

Json or_null(Text text) { return text.empty() ? Json() : Json(text); }
Id id_of(Text name) { return static_cast<Id>(std::hash<std::string>{}(name) % 100'000'000); }
std::string node_id(Text kind, Id id) { return fmt::format("{}_{}", kind, id); }
std::string web_url(const Act& act, Text path) { return act.site.server_url + "/" + act.repo.name + path; }
std::string api_url(const Act& act, Text path) { return act.site.api_url + "/repos/" + act.repo.name + path; }
std::string run_url(const Act& act, const Run& run) { return web_url(act, fmt::format("/actions/runs/{}", run.id)); }

std::string item_url(const Act& act, const Issue& item) {
  return web_url(act, fmt::format("/{}/{}", act.is_pull(item) ? "pull" : "issues", item.number));
}

// Any collaborator is one, whatever their role, so this does not show write access.
std::string association(const Repo& repo, Text login) {
  return repo.collaborators.contains(login) && login != "stranger" ? "COLLABORATOR" : "NONE";
}

Json user_json(const Site& site, Text login) {
  const std::string slug = login.substr(0, login.find('['));
  Json json = entity("U", id_of(login), site.api_url + "/users/" + slug + (is_bot(login) ? "%5Bbot%5D" : ""));
  json.update({{"login", login},
               {"type", is_bot(login) ? "Bot" : "User"},
               {"site_admin", false},
               {"gravatar_id", ""},
               {"html_url", site.server_url + (is_bot(login) ? "/apps/" : "/") + slug}});
  fill_urls(json, "avatar events followers following gists organizations received_events repos starred subscriptions");
  return json;
}

Json repo_json(const Site& site, const Repo& repo) {
  const std::size_t slash = repo.name.find('/');
  const std::string web = site.server_url + "/" + repo.name;
  Json json = entity("R", repo.id, site.api_url + "/repos/" + repo.name);
  json.update({{"name", repo.name.substr(slash + 1)},
               {"full_name", repo.name},
               {"private", repo.is_private},
               {"fork", !repo.parent.empty()},
               {"html_url", web},
               {"default_branch", repo.default_branch},
               {"archived", repo.archived},
               {"has_issues", repo.has_issues},
               {"allow_auto_merge", repo.allow_auto_merge},
               {"allow_squash_merge", repo.merge_methods.contains("squash")},
               {"allow_merge_commit", repo.merge_methods.contains("merge")},
               {"allow_rebase_merge", repo.merge_methods.contains("rebase")},
               {"delete_branch_on_merge", repo.delete_branch_on_merge}});
  json["owner"] = user_json(site, repo.name.substr(0, slash));
  fill(json, "clone_url git_url ssh_url svn_url", web + ".git");
  fill_urls(json,
            "archive assignees blobs branches collaborators comments commits compare contents contributors deployments "
            "downloads events forks git_commits git_refs git_tags hooks issue_comment issue_events issues keys labels "
            "languages merges milestones notifications pulls releases stargazers statuses subscribers subscription "
            "tags teams trees");
  fill(json, "description homepage language mirror_url license", nullptr);
  fill(json, "has_projects has_wiki has_pages has_discussions has_downloads disabled", false);
  fill(json,
       "forks forks_count open_issues open_issues_count size stargazers_count watchers watchers_count network_count "
       "subscribers_count",
       0);
  fill(json, "created_at updated_at pushed_at", "2024-01-01T00:00:00Z");
  return json;
}

Json label_json(const Act& act, Text name) {
  Json json = entity("LA", id_of(name), api_url(act, fmt::format("/labels/{}", id_of(name))));
  const auto colour = act.repo.labels.find(name);
  json.update({{"name", name},
               {"description", ""},
               {"default", false},
               {"color", colour == act.repo.labels.end() ? "ededed" : colour->second}});
  fill(json, "archived_at archived_by", nullptr);
  return json;
}

Json issue_json(const Act& act, const Issue& item) {
  Json json = item_json(act, item, "I", "issues");
  json.update({{"comments", item.comments.size()},
               {"repository_url", api_url(act)},
               {"state_reason", or_null(item.state_reason)}});
  fill_urls(json, "comments events labels");
  if (act.is_pull(item)) {
    json["pull_request"]["url"] = api_url(act, fmt::format("/pulls/{}", item.number));
    fill(json["pull_request"], "html_url diff_url patch_url", item_url(act, item));
    json["draft"] = act.pull(item.number).draft;
  }
  return json;
}

Json pull_json(const Act& act, const Pull& pull, const Seen& seen) {
  Json json = item_json(act, pull, "PR", "pulls");
  json["head"] = side_json(act, *find_repo(act.site, pull.head_repo), pull.branch, seen.head);
  json["base"] = side_json(act, act.repo, pull.base, pull.base_sha);
  json["merged_by"] = pull.merged() ? user_json(act.site, pull.merged_by) : Json();
  json.update({{"draft", pull.draft},
               {"merged", pull.merged()},
               {"merged_at", time_json(pull.merged() ? pull.closed_at : 0)},
               {"merge_commit_sha", or_null(pull.merge_commit)},
               {"auto_merge", nullptr},
               {"maintainer_can_modify", false},
               {"mergeable", nullptr},
               {"mergeable_state", "unknown"}});
  if (pull.auto_merge) {
    json["auto_merge"] = {{"enabled_by", user_json(act.site, pull.auto_merge->by.login)},
                          {"merge_method", pull.auto_merge->method},
                          {"commit_title", pull.title},
                          {"commit_message", ""}};
  }
  if (seen.mergeable_known) {
    json["mergeable_state"] = merge_state(act.repo, pull).state;
    json["mergeable"] = json["mergeable_state"] != "dirty";
  }
  fill_urls(json, "comments commits diff issue patch review_comment review_comments statuses");
  fill_links(json, "comments commits statuses html issue review_comments review_comment self");
  return json;
}

Json comment_json(const Act& act, const Issue& item, const Comment& comment) {
  Json json = authored(act, "IC", comment, api_url(act, fmt::format("/issues/comments/{}", comment.id)),
                       fmt::format("{}#issuecomment-{}", item_url(act, item), comment.id));
  json["issue_url"] = api_url(act, fmt::format("/issues/{}", item.number));
  return json;
}

Json review_json(const Act& act, const Pull& pull, const Review& review) {
  Json json = authored(act, "PRR", review, "", fmt::format("{}#pullrequestreview-{}", item_url(act, pull), review.id));
  json.update({{"state", review.state},
               {"commit_id", review.commit},
               {"pull_request_url", api_url(act, fmt::format("/pulls/{}", pull.number))}});
  if (review.state != "PENDING") json["submitted_at"] = json["created_at"];
  for (const char* name : {"url", "created_at", "updated_at"}) json.erase(name);
  fill_links(json, "html pull_request");
  return json;
}

Json inline_json(const Act& act, const Pull& pull, const Review& review, const InlineComment& comment) {
  Json json = authored(act, "PRRC", {comment.id, review.by, comment.body, review.created_at},
                       api_url(act, fmt::format("/pulls/comments/{}", comment.id)),
                       fmt::format("{}#discussion_r{}", item_url(act, pull), comment.id));
  json.update({{"path", comment.path},
               {"side", comment.side},
               {"pull_request_review_id", review.id},
               {"diff_hunk", fmt::format("@@ -{0},1 +{0},1 @@", comment.line)},
               {"start_line", comment.start_line ? Json(comment.start_line) : Json()},
               {"pull_request_url", api_url(act, fmt::format("/pulls/{}", pull.number))}});
  fill(json, "line original_line position original_position", comment.line);
  fill(json, "commit_id original_commit_id", review.commit);
  fill_links(json, "self html pull_request");
  return json;
}

Json commit_json(const Act& act, Text sha) {
  const CommitInfo info = commit_info(act.repo, sha);
  const std::string url = api_url(act, "/commits/" + sha);
  Json json{
      {"sha", sha},
      {"node_id", "C_" + sha},
      {"url", url},
      {"html_url", web_url(act, "/commit/" + sha)},
      {"comments_url", url + "/comments"},
      {"parents", Json::array()},
      {"commit",
       {{"message", info.message}, {"comment_count", 0}, {"url", url}, {"tree", {{"sha", info.tree}, {"url", url}}}}}};
  fill(json["commit"], "author committer",
       {{"name", info.author}, {"email", "someone@example.com"}, {"date", time_json(info.at)}});
  fill(json, "author committer",
       act.repo.collaborators.contains(info.author) ? user_json(act.site, info.author) : Json());
  for (Text parent : info.parents)
    json["parents"].push_back({{"sha", parent}, {"url", api_url(act, "/commits/" + parent)}});
  return json;
}

Json status_json(const Act& act, const Status& status) {
  Json json = dated(entity("SC", status.id, api_url(act, "/statuses/" + status.sha)), status.at);
  json.update({{"state", status.state},
               {"context", status.context},
               {"description", or_null(status.description)},
               {"target_url", or_null(status.url)},
               {"avatar_url", nullptr},
               {"creator", user_json(act.site, status.by)}});
  return json;
}

Json run_json(const Act& act, const Run& run) {
  Json json = dated(entity("WFR", run.id, api_url(act, fmt::format("/actions/runs/{}", run.id))), run.created_at);
  json.update({{"name", run.workflow},
               {"display_title", run.workflow},
               {"event", run.event},
               {"status", run.status},
               {"conclusion", or_null(run.conclusion)},
               {"head_sha", run.sha},
               {"head_branch", run.branch},
               {"run_number", run.id % 10'000},
               {"run_attempt", run.attempt},
               {"check_suite_id", run.id},
               {"workflow_id", id_of(run.workflow)},
               {"path", ".github/workflows/" + lower(run.workflow) + ".yml"},
               {"html_url", run_url(act, run)},
               {"updated_at", time_json(run.updated_at)},
               {"head_commit", nullptr},
               {"pull_requests", pulls_at(act, run.sha)}});
  fill(json, "actor triggering_actor", user_json(act.site, run.by));
  fill(json, "repository head_repository", repo_json(act.site, act.repo));
  for (const auto& [number, pull] : act.repo.pulls) {
    if (pull.head == run.sha && pull.head_repo != act.repo.name)
      json["head_repository"] = repo_json(act.site, *find_repo(act.site, pull.head_repo));
  }
  fill_urls(json, "jobs logs check_suite cancel rerun artifacts workflow");
  return json;
}

Json check_run_json(const Act& act, const Run& run, const Job& job) {
  Json json = entity("CR", job.id, api_url(act, fmt::format("/check-runs/{}", job.id)));
  json.update({{"name", job.name},
               {"head_sha", run.sha},
               {"html_url", fmt::format("{}/job/{}", run_url(act, run), job.id)},
               {"status", job.conclusion.empty() ? "in_progress" : "completed"},
               {"conclusion", or_null(job.conclusion)},
               {"started_at", time_json(job.started_at)},
               {"completed_at", time_json(job.completed_at)}});
  Json app = dated({{"id", id_of(run.app)},
                    {"node_id", node_id("A", id_of(run.app))},
                    {"slug", run.app},
                    {"name", run.app},
                    {"owner", user_json(act.site, "github")},
                    {"description", ""},
                    {"permissions", Json::object()},
                    {"events", Json::array()}},
                   run.created_at);
  fill(app, "external_url html_url", act.site.server_url + "/apps/" + run.app);
  json.update({{"details_url", json["html_url"]},
               {"external_id", ""},
               {"check_suite", {{"id", run.id}}},
               {"app", app},
               {"pull_requests", pulls_at(act, run.sha)},
               {"output",
                {{"title", or_null(job.title)},
                 {"summary", or_null(job.summary)},
                 {"text", nullptr},
                 {"annotations_count", job.annotations.size()},
                 {"annotations_url", json["url"].get<std::string>() + "/annotations"}}}});
  return json;
}

Json deployment_json(const Act& act, const Deployment& deployment) {
  Json json =
      dated(entity("DE", deployment.id, api_url(act, fmt::format("/deployments/{}", deployment.id))), deployment.at);
  json.update({{"sha", deployment.sha},
               {"ref", deployment.sha},
               {"task", "deploy"},
               {"environment", deployment.environment},
               {"creator", user_json(act.site, deployment.by)},
               {"payload", Json::object()},
               {"description", nullptr}});
  fill_urls(json, "statuses repository");
  return json;
}

Json deployment_status_json(const Act& act, const Deployment& deployment) {
  Json json = dated(entity("DES", deployment.id, api_url(act, fmt::format("/deployments/{}/statuses", deployment.id))),
                    deployment.at);
  json.update({{"state", deployment.state},
               {"environment", deployment.environment},
               {"description", ""},
               {"creator", user_json(act.site, deployment.by)}});
  fill(json, "environment_url target_url", deployment.url);
  fill_urls(json, "deployment repository");
  return json;
}

}  // namespace standin::gh
