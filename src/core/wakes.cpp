#include "core/wakes.hpp"

#include <algorithm>

namespace cs {

std::optional<Time> sooner(std::optional<Time> a, std::optional<Time> b) {
  return a && b ? std::min(a, b) : std::max(a, b);
}

bool plan_wake(State& state, Time at, Time now) {
  constexpr std::size_t wakes_in_a_day = 4;
  auto wakes = state.wakes;
  std::erase_if(wakes, [&](Time earlier) { return earlier + std::chrono::days(1) <= now; });
  // The run that is waiting looks at everything, and plans the next wake itself.
  if (at > now + longest_wake || wakes.size() >= wakes_in_a_day || (!wakes.empty() && wakes.back() > now)) return false;
  wakes.push_back(at);
  state.wakes = std::move(wakes);
  return true;
}

}  // namespace cs
