#pragma once

#include <string>
#include <vector>

#include "core/ids.hpp"

namespace cs {

struct ReviewSettings {
  std::vector<AgentName> reviewers;  // empty: the first two agents that can be reached
  double max_cost = 5;
  std::vector<std::string> exclude;
};

}  // namespace cs
