#pragma once

#include <chrono>

#include "core/time.hpp"

namespace cs::sys {

Time now();

// Waits before try number `attempt` + 1: about `first`, doubling up to 64 times that, with jitter.
void back_off(int attempt, std::chrono::milliseconds first = std::chrono::milliseconds(250));

}  // namespace cs::sys
