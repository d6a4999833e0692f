#pragma once

#include <string>

#include "steps/session.hpp"

namespace cs::steps {

struct SummaryResult {
  std::string markdown;
  bool published = false;  // false where today's was out already
  std::int64_t issue = 0;
};

// Writes the step summary. Once a day it also updates the summary issue and the state branch's
// README, and queues the notice. Run it after reconcile, as it reads only the state.
SummaryResult publish_summary(Session& session);

}  // namespace cs::steps
