// No event marks the end of a back-off, an outage or a cooldown, so a run is started to wait for it.
// A runner is billed while it waits: only short pauses get one, and only a few in a day.
#pragma once

#include <optional>

#include "core/state.hpp"

namespace cs {

inline constexpr Seconds longest_wake = std::chrono::minutes(30);

// Nothing only where neither has a time.
std::optional<Time> sooner(std::optional<Time> a, std::optional<Time> b);

// Notes a run that waits until `at`, unless that is too far off, one is waiting already, or the day's are used up.
bool plan_wake(State& state, Time at, Time now);

}  // namespace cs
