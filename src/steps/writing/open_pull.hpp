#pragma once

#include <optional>

#include "core/issue.hpp"
#include "steps/session.hpp"

namespace cs::steps {

// Opens or finds the pull request for an attempt whose commit is on its branch, records it, and
// settles the lease where there still is one and its cost is known. Safe to repeat. Gives its number.
int open_issue_pull(Session& session, const Issue& issue, const WorkAttempt& attempt, std::optional<double> spent_usd);

}  // namespace cs::steps
