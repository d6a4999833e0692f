// Tells people what happened. A channel's failure is reported as progress and never thrown, and its
// notices wait for the next pass. In a dry run, with no channel set up, or with nothing new to say,
// these send nothing and write no state.
#pragma once

#include <vector>

#include "core/decide.hpp"
#include "steps/session.hpp"

namespace cs::steps {

struct Standing {
  Pull pull;
  Decision decision;
};

// Queues what is news about these pull requests, then delivers all that is pending, such as breaker
// trips and the summary. Two state writes for the whole batch, so call it once, as a step ends.
void announce(Session& session, const std::vector<Standing>& pulls = {});

}  // namespace cs::steps
