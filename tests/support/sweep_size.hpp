#pragma once

#include <cstdlib>
#include <string>

namespace rig {

// A number from the environment, for sweeps that are small by default.
inline int sweep_size(const char* variable, int fallback) {
  const char* given = std::getenv(variable);
  return given ? std::stoi(given) : fallback;
}

}  // namespace rig
