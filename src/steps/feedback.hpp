// All that a round of rework should deal with, gathered at once.
#pragma once

#include "core/pull.hpp"
#include "core/work_prompt.hpp"
#include "steps/session.hpp"

namespace cs::steps {

// The current review's findings, what writers asked for and said inline, and the failed checks' logs.
Feedback gather_feedback(Session& session, const Pull& pull);

}  // namespace cs::steps
