// The job that runs an agent. It reads GitHub and writes only a file, for `publish`.
#pragma once

#include <string>

#include "steps/session.hpp"

namespace cs::steps {

struct WorkReport {
  bool delivered = false;  // a change that passed the tests, or a complete review
  std::string text;
  std::string result_file;  // empty in a dry run, whose text is the prompt
  double cost_usd = 0;
};

// An agent's failure is a result like any other. Throws Error(conflict) for an order that is not
// this job's to carry out: its lease is gone, is another run's or attempt's, or was used already.
WorkReport work(Session& session, const std::string& lease);

}  // namespace cs::steps
