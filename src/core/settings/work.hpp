#pragma once

#include <string>

namespace cs {

struct WorkSettings {
  std::string test_command;
  int max_rounds = 2;
};

}  // namespace cs
