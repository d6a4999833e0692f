#pragma once

#include "core/decide.hpp"
#include "steps/session.hpp"

namespace cs::steps {

// Where rework has stopped, puts the question on the pull request: once for each stop, and with no
// request after that.
void ask_after_rework(Session& session, const Pull& pull, const Decision& decision);

}  // namespace cs::steps
