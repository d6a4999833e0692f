#include "core/inbox.hpp"

#include <algorithm>

namespace cs {
namespace {

constexpr std::size_t max_received = 500;
constexpr int max_wish_attempts = 5;
constexpr Seconds wish_attempt_time = std::chrono::minutes(10);

}  // namespace

Turn begin_wish(Outbox& outbox, const Wish& wish, const std::string& holder,
                const std::function<bool(const std::string&)>& has_ended, Time now) {
  auto& received = outbox.received;
  if (wish.delivery != wish.key && received.contains(wish.delivery)) return Turn::done;
  if (const auto known = received.find(wish.key); known != received.end()) {
    Received& record = known->second;
    if (record.done) return Turn::done;
    if (record.holder != holder && record.at + wish_attempt_time > now && !has_ended(record.holder)) return Turn::busy;
    record = {holder, now, record.attempts + 1, record.attempts >= max_wish_attempts};
    if (!record.done) record.errand = wish.errand;
    return record.done ? Turn::given_up : Turn::again;
  }
  std::erase_if(received, [&](const auto& entry) { return entry.second.at < now - notice_lifetime; });
  if (received.size() >= max_received) {
    received.erase(std::ranges::min_element(received, {}, [](const auto& entry) { return entry.second.at; }));
  }
  received[wish.key] = {holder, now, 1, false, wish.errand};
  return Turn::first;
}

void end_wish(Outbox& outbox, const Wish& wish, bool acted) {
  auto record = outbox.received.extract(wish.key);
  if (!record) return;
  record.mapped().done = true;
  record.mapped().holder.clear();
  record.mapped().errand.reset();
  if (!acted) record.key() = wish.delivery;
  outbox.received.insert(std::move(record));
}

}  // namespace cs
