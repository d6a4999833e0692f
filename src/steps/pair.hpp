// The two pull requests of a dual-review issue. For any other pull request these make no request.
#pragma once

#include <optional>
#include <string>

#include "core/comparison.hpp"
#include "core/decide.hpp"
#include "steps/session.hpp"

namespace cs::steps {

// Call before merging or arming auto-merge. Chooses `pull` by compare-and-swap, or says why not.
std::optional<std::string> reserve_merge(Session& session, const Pull& pull);

// Call with the decision that a pass ends on. Posts the comparison once both have come to rest,
// closes the other once one has merged, and frees the other where the chosen one was closed.
void follow_pair(Session& session, const Pull& pull, const Decision& decision);

// Read-only. Error(invalid) where the issue was not given to two agents.
Comparison compare_pair(Session& session, const Subject& issue);

}  // namespace cs::steps
