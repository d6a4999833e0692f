// Whether `watch` may spend by itself, and the file that lets an outside scheduler run it.
#pragma once

#include <string>
#include <vector>

#include "core/settings/notify.hpp"

namespace cs {

struct WatchGate {
  bool allowed = false;
  bool forced = false;
  std::string reason;
};

// `agents` is how many can review on this machine.
WatchGate watch_gate(WatchTier tier, std::size_t agents, bool force);

inline constexpr std::string_view scheduled_tasks_header =
    "# Written by `countersign watch`, which replaces this file.\n";
std::string scheduled_tasks(const std::string& folder, const std::vector<std::string>& command, bool reviews);

}  // namespace cs
