// A repository's settings and what our token may do there, for `doctor`. Only `create_label` writes.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/settings/limits.hpp"
#include "github/client.hpp"

namespace cs::github {

struct RepoSettings {
  bool archived = false;
  bool has_issues = true;
  std::set<MergeMethod> forbidden_merges;
};
RepoSettings repo_settings(Client& client, const RepoName& repo);

// Such as "checks: read". An App's list is exact. For other tokens reading and pushing are tried,
// and GitHub tells nothing of other writing short of doing it.
std::vector<std::string> missing_permissions(Client& client, const RepoName& repo, const Sha& tip);

// Each is nothing where the token is not an administrator's.
struct ActionsSettings {
  bool enabled = true;
  std::string allowed;             // all, local_only or selected
  bool writes_by_default = false;  // the token of a workflow that names no permissions
};
std::optional<ActionsSettings> actions_settings(Client& client, const RepoName& repo);
std::optional<std::set<std::string>> secret_names(Client& client, const RepoName& repo);  // the organisation's too
std::optional<std::set<std::string>> variable_names(Client& client, const RepoName& repo);

std::set<std::string> label_names(Client& client, const RepoName& repo);  // lower case

struct NewLabel {
  std::string name;
  std::string colour;
  std::string description;
};
void create_label(Client& client, const RepoName& repo, const NewLabel& label);

bool has_file(Client& client, const RepoName& repo, std::string_view path);  // on the default branch

}  // namespace cs::github
