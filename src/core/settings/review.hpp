#pragma once

#include <string>
#include <vector>

#include "core/ids.hpp"

namespace cs {

struct PathInstructions {
  std::vector<std::string> paths;  // globs
  std::string text;
};

struct ReviewSettings {
  std::vector<AgentName> reviewers;  // empty: the first two agents that can be reached
  double max_cost = 5;
  std::vector<std::string> exclude;
  std::vector<std::string> include;  // reviewed in spite of any exclusion
  std::vector<PathInstructions> instructions;
  int chunk_tokens = 16'000;   // of diff in one request
  int context_tokens = 4'000;  // of enclosing code, definitions and callers in one request
  int concurrency = 4;         // requests under way to each reviewer
};

}  // namespace cs
