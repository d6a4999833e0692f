// Whether `watch` may spend by itself.
#pragma once

#include <string>

#include "core/settings/notify.hpp"

namespace cs {

struct WatchGate {
  bool allowed = false;
  bool forced = false;
  std::string reason;
};

// `agents` is how many can review on this machine.
WatchGate watch_gate(WatchTier tier, std::size_t agents, bool force);

}  // namespace cs
