// The one issue that holds the daily summary.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "github/client.hpp"

namespace cs::github {

struct SummaryIssue {
  std::int64_t number = 0;
  std::string url;
};

// Updates issue `known`, else the one that an earlier run opened, else opens one. One that a person
// closed stays closed. Nothing where the repository has issues turned off.
std::optional<SummaryIssue> put_summary_issue(Client& client, const RepoName& repo, std::int64_t known,
                                              const std::string& markdown);

}  // namespace cs::github
