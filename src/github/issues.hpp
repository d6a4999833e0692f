// Issues, with who labelled them and how their text changed since.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/issue.hpp"
#include "core/settings/github.hpp"
#include "github/client.hpp"

namespace cs::github {

// One request, and one for each labeller not yet known. Error(invalid) where the number is not an issue's.
Issue observe_issue(Client& client, const Subject& subject, const GitHubSettings& settings);

struct ListedIssue {
  Subject subject;
  Time updated_at;
};
// The open issues that have any of these labels, oldest first in each repository. One request covers
// 25 repositories of one owner; one that cannot be read is left out, with a line of progress.
std::vector<ListedIssue> open_issues_with(Client& client, const std::vector<RepoName>& repos,
                                          const std::vector<std::string>& labels);

}  // namespace cs::github
