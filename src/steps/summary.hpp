#pragma once

#include <string>

#include "steps/session.hpp"

namespace cs::steps {

struct SummaryResult {
  std::string markdown;
  bool published = false;  // false where today's was out already
  std::int64_t issue = 0;
};

// Writes the step summary and, in Actions, the report, whose path is the step output `report`. Once a day it also
// updates the summary issue and the state branch's README, and queues the notice. Run it after reconcile, as it reads
// only the state.
SummaryResult publish_summary(Session& session);

// The page that `report` writes.
std::string report_page(Session& session);

}  // namespace cs::steps
