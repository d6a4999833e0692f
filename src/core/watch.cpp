#include "core/watch.hpp"

#include "core/text.hpp"

namespace cs {

WatchGate watch_gate(WatchTier tier, std::size_t agents, bool force) {
  const std::string facts = fmt::format("tier {} with {}", name_of(tier), text::count(agents, "agent"));
  if (tier == WatchTier::cto && agents >= 2) return {true, false, facts};
  if (force) return {true, true, facts + ", by --force"};
  if (tier != WatchTier::cto) {
    return {false, false, facts + " only signals changes; set tier = \"cto\" under [watch], or pass --force"};
  }
  return {false, false, facts + " gives no cross-review; set up two agents, or pass --force"};
}

}  // namespace cs
