#include "core/outbox.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace cs {
namespace {

constexpr std::size_t max_pending_notices = 200;
constexpr std::size_t max_notice_ids = 5000;
constexpr std::size_t max_queued_title = 300;
constexpr std::size_t max_queued_body = 2500;

// Mere progress goes before anything that asks for a person. A dropped card is queued again later.
void drop_least_notice(Outbox& outbox) {
  const auto least = std::ranges::min_element(outbox.pending, {}, [](const Notice& notice) {
    return std::pair(notice.is_loud(), notice.kind != NoticeKind::progress);
  });
  if (const auto card = outbox.cards.find(card_key(least->subject.value_or(Subject())));
      least->is_card() && card != outbox.cards.end()) {
    card->second.digest.clear();
    if (least->kind == NoticeKind::decision) card->second.asked.clear();
  }
  outbox.pending.erase(least);
}

}  // namespace

std::string card_key(const Subject& subject) { return fmt::format("{}", subject); }

bool queue_notice(Outbox& outbox, Notice notice, Time now) {
  const Time horizon = now - notice_lifetime;
  // A card knows what it has queued, also for longer than the ids are kept.
  const bool by_id = !notice.is_card();
  if (notice.at < horizon || (by_id && outbox.queued.contains(notice.id))) return false;

  std::erase_if(outbox.pending, [&](const Notice& old) { return !old.is_card() && old.at < horizon; });
  std::erase_if(outbox.queued, [&](const auto& entry) { return entry.second < horizon; });
  if (outbox.pending.size() >= max_pending_notices) drop_least_notice(outbox);
  if (outbox.queued.size() >= max_notice_ids) {
    outbox.queued.erase(std::ranges::min_element(outbox.queued, {}, [](const auto& entry) { return entry.second; }));
  }

  if (by_id) outbox.queued.emplace(notice.id, notice.at);
  notice.title = text::clip(notice.title, max_queued_title);
  notice.body = text::clip(notice.body, max_queued_body);
  outbox.pending.push_back(std::move(notice));
  return true;
}

bool queue_breaker_trip(Outbox& outbox, const AgentName& agent, bool stopped, const std::string& reason, Time now) {
  const std::string_view what = stopped ? "stopped" : "paused";
  return queue_notice(outbox,
                      {.id = fmt::format("breaker {} {} {}", agent, what, format_time(now)),
                       .kind = NoticeKind::breaker,
                       .level = stopped ? NoticeLevel::blocker : NoticeLevel::error,
                       .at = now,
                       .title = fmt::format("Breaker tripped: {} is {}", agent, what),
                       .body = reason},
                      now);
}

bool queue_summary(Outbox& outbox, const std::string& text, const std::string& url, Time now) {
  const std::string id = "summary " + format_day(now);
  if (outbox.queued.contains(id)) return false;
  std::erase_if(outbox.pending, [](const Notice& old) { return old.kind == NoticeKind::summary; });
  return queue_notice(outbox,
                      {.id = id,
                       .kind = NoticeKind::summary,
                       .at = now,
                       .title = "Daily summary, " + format_day(now),
                       .body = text,
                       .url = url},
                      now);
}

}  // namespace cs
