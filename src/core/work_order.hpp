// What a claim hands to the `work` and `publish` jobs. They take only the lease from it and read
// the rest from the state; the other fields let a workflow choose what to install and pass.
#pragma once

#include <string>
#include <vector>

#include "core/agent.hpp"
#include "core/state.hpp"

namespace cs {

struct WorkOrder {
  std::string lease;
  Subject subject;
  LeaseKind kind = LeaseKind::implement;
  AgentName agent;  // empty for a review
  std::vector<Runtime> runtimes;
  std::vector<std::string> keys;  // names of the only secrets that the job needs
  std::string digest;             // of the brief
  int minutes = 0;                // the job's time limit
};

}  // namespace cs
