#include "github/inspection.hpp"

#include "core/text.hpp"
#include "github/exchange.hpp"
#include "sys/crypto.hpp"

namespace cs::github {
namespace {

struct NeededPermission {
  std::string_view name;
  std::string_view level;
  std::string probe;  // a read that needs it
};

bool is_withheld(const http::Response& reply, std::string_view doing) {
  if (reply.ok()) return false;
  if ((reply.status != 403 && reply.status != 404) || rate_limit_wait(reply)) fail_call(reply, doing);
  return true;
}

// The first half of a push, which changes nothing.
bool may_push(Client& client, const RepoName& repo) {
  const auto remote = client.remote(repo);
  const auto reply =
      http::send({.url = remote.url + "/info/refs?service=git-receive-pack",
                  .headers = {"Authorization: Basic " + sys::to_base64("x-access-token:" + remote.token)}});
  return reply.status != 401 && !is_withheld(reply, fmt::format("reach {} with git", repo));
}

// `kind` is "secrets" or "variables".
std::optional<std::set<std::string>> actions_value_names(Client& client, const RepoName& repo, std::string_view kind) {
  std::set<std::string> names;
  for (const std::string_view scope : {"", "organization-"}) {
    try {
      client.for_each(
          repo, fmt::format("/actions/{}{}", scope, kind),
          [&](const json::View& value) { names.insert(value["name"].str()); }, kind);
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::transient) throw;
      if (scope.empty()) return std::nullopt;  // a person's repository has no organisation to ask
    }
  }
  return names;
}

}  // namespace

RepoSettings repo_settings(Client& client, const RepoName& repo) {
  const auto reply = client.get(repo, "");
  RepoSettings settings{reply["archived"].boolean_or(false), reply["has_issues"].boolean_or(true)};
  if (!reply["allow_squash_merge"].boolean_or(true)) settings.forbidden_merges.insert(MergeMethod::squash);
  if (!reply["allow_merge_commit"].boolean_or(true)) settings.forbidden_merges.insert(MergeMethod::merge);
  if (!reply["allow_rebase_merge"].boolean_or(true)) settings.forbidden_merges.insert(MergeMethod::rebase);
  return settings;
}

std::vector<std::string> missing_permissions(Client& client, const RepoName& repo, const Sha& tip) {
  const std::vector<NeededPermission> needs{{"contents", "write", ""},
                                            {"pull_requests", "write", "/pulls"},
                                            {"issues", "write", "/issues"},
                                            {"statuses", "write", fmt::format("/commits/{}/statuses", tip)},
                                            {"checks", "read", fmt::format("/commits/{}/check-runs", tip)},
                                            {"actions", "read", "/actions/runs"}};
  auto granted = client.permissions(repo);
  const auto has = [&](const NeededPermission& need) {
    if (granted) {
      const auto& level = (*granted)[std::string(need.name)];
      return level == "write" || level == need.level;
    }
    if (need.probe.empty()) return may_push(client, repo);
    auto& reader = need.name == "checks" ? client.checks_reader(repo) : client;
    return !is_withheld(reader.send(repo, {.path = need.probe + "?per_page=1"}), fmt::format("read {}", repo));
  };
  std::vector<std::string> missing;
  for (const auto& need : needs) {
    if (!has(need)) missing.push_back(fmt::format("{}: {}", text::replace_all(need.name, "_", " "), need.level));
  }
  return missing;
}

std::optional<ActionsSettings> actions_settings(Client& client, const RepoName& repo) {
  const auto reply = client.send(repo, {.path = "/actions/permissions"});
  if (is_withheld(reply, fmt::format("read the Actions settings of {}", repo))) return std::nullopt;
  const json::Document settings(reply.body, "GitHub's reply");
  return ActionsSettings{
      settings["enabled"].boolean(), settings["allowed_actions"].str_or("all"),
      client.get(repo, "/actions/permissions/workflow")["default_workflow_permissions"].text() == "write"};
}

std::optional<std::set<std::string>> secret_names(Client& client, const RepoName& repo) {
  return actions_value_names(client, repo, "secrets");
}

std::optional<std::set<std::string>> variable_names(Client& client, const RepoName& repo) {
  return actions_value_names(client, repo, "variables");
}

std::set<std::string> label_names(Client& client, const RepoName& repo) {
  std::set<std::string> names;
  client.for_each(repo, "/labels", [&](const json::View& label) { names.insert(text::lower(label["name"].text())); });
  return names;
}

void create_label(Client& client, const RepoName& repo, const NewLabel& label) {
  const auto body = json::object({{"name", label.name}, {"color", label.colour}, {"description", label.description}});
  const auto reply = client.send(repo, {"POST", "/labels", body, true});
  if (!reply.ok() && !text::contains(failure_text(reply), "already_exists")) {
    fail_call(reply, fmt::format("create the label {} in {}", label.name, repo));
  }
}

bool has_file(Client& client, const RepoName& repo, std::string_view path) {
  return client.find(repo, "/contents/" + http::encode_path(path)).has_value();
}

}  // namespace cs::github
