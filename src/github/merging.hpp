// Merges a pull request at the head that was observed, and no other.
#pragma once

#include <string>
#include <vector>

#include "core/pull.hpp"
#include "core/settings/limits.hpp"
#include "github/client.hpp"

namespace cs::github {

// Rulesets and classic protection together.
struct BranchRules {
  std::vector<std::string> required_checks;
  bool merge_queue = false;
  int required_approvals = 0;  // from rulesets; classic protection shows it only to admins

  // Only then is native auto-merge safe, since it stays armed after a push.
  bool requires_our_status() const;
};
BranchRules branch_rules(Client& client, const RepoName& repo, const std::string& branch);  // two requests at once

enum class MergeOutcome {
  merged,   // confirmed by reading the pull request back
  armed,    // auto-merge is on, or it is in the merge queue
  moved,    // the head or the base changed: observe again
  refused,  // `reason` has GitHub's words
};
struct MergeResult {
  MergeOutcome outcome = MergeOutcome::refused;
  std::string reason;
};

MergeResult merge(Client& client, const Pull& pull, MergeMethod method);
// Joins the merge queue where `rules` has one, else turns native auto-merge on. GitHub refuses the
// latter for a pull request that could merge now.
MergeResult arm_auto_merge(Client& client, const Pull& pull, MergeMethod method, const BranchRules& rules);
// Turns auto-merge off and leaves the queue, whichever applies.
void disarm_auto_merge(Client& client, const Pull& pull);

}  // namespace cs::github
