#include "core/sending.hpp"

#include <algorithm>
#include <utility>

namespace cs {
namespace {

constexpr std::size_t max_cards = 1000;
constexpr Seconds sender_turn = 3 * sending_time;

bool notice_lacks(const Notice& notice, Channel channel) {
  return channel_takes(channel, notice.kind) && std::ranges::count(notice.sent, channel) == 0;
}

void make_room_for_card(Outbox& outbox, Time now) {
  std::erase_if(outbox.cards, [&](const auto& entry) {
    return entry.second.closed && entry.second.changed_at < now - notice_lifetime;
  });
  if (outbox.cards.size() < max_cards) return;
  outbox.cards.erase(std::ranges::min_element(
      outbox.cards, {}, [](const auto& entry) { return std::pair(!entry.second.closed, entry.second.changed_at); }));
}

}  // namespace

void queue_card(Outbox& outbox, Notice notice, const std::string& digest, bool closed, bool edits, Time now) {
  const std::string key = card_key(notice.subject.value());
  const auto known = outbox.cards.find(key);
  const Card before = known == outbox.cards.end() ? Card() : known->second;
  const std::string question = notice.kind == NoticeKind::decision ? notice.id : "";
  const bool asks = !question.empty() && question != before.asked;

  // A question that was settled before it went out is not put.
  std::erase_if(outbox.pending, [&](const Notice& old) {
    return old.kind == NoticeKind::decision && old.subject == notice.subject && old.id != question;
  });
  if (!asks && (!edits || digest == before.digest)) return;
  std::erase_if(outbox.pending,
                [&](const Notice& old) { return old.kind == NoticeKind::status && old.subject == notice.subject; });

  if (!asks) {
    notice.kind = NoticeKind::status;
    notice.id = fmt::format("status {} {}", key, digest);
  }
  notice.at = now;
  queue_notice(outbox, std::move(notice), now);
  if (known == outbox.cards.end()) make_room_for_card(outbox, now);
  Card& card = outbox.cards[key];
  card.digest = digest;
  card.changed_at = now;
  card.closed = closed;
  if (asks) card.asked = question;
}

bool channel_takes(Channel channel, NoticeKind kind) {
  return kind != (channel == Channel::telegram ? NoticeKind::progress : NoticeKind::status);
}

std::vector<Notice> unsent(const Outbox& outbox, Channel channel, Time now) {
  std::vector<Notice> notices;
  std::ranges::copy_if(outbox.pending, std::back_inserter(notices), [&](const Notice& notice) {
    return notice_lacks(notice, channel) && (notice.is_card() || notice.at >= now - notice_lifetime);
  });
  return notices;
}

void enter_chat(Outbox& outbox, const std::string& chat) {
  const std::string before = std::exchange(outbox.chat, chat);
  if (before.empty() || before == chat) return;
  for (auto& entry : outbox.cards) entry.second.message_id = 0;
}

bool begin_sending(Outbox& outbox, const std::string& sender, std::span<const Channel> channels, Time now) {
  if (outbox.sender && outbox.sender->id != sender && outbox.sender->expires_at > now) return false;
  if (std::ranges::all_of(channels, [&](Channel channel) { return unsent(outbox, channel, now).empty(); })) {
    return false;
  }
  outbox.sender = Sender{sender, now + sender_turn};
  for (const Channel channel : channels) outbox.channels[channel] = now;
  return true;
}

void end_sending(Outbox& outbox, const std::string& sender, std::span<const Sent> sent, Time now) {
  if (outbox.sender && outbox.sender->id == sender) outbox.sender.reset();
  for (const Sent& one : sent) {
    const auto notice = std::ranges::find(outbox.pending, one.notice.id, &Notice::id);
    if (notice != outbox.pending.end() && notice_lacks(*notice, one.channel)) notice->sent.push_back(one.channel);
    if (one.message_id == 0) continue;
    const auto card = outbox.cards.find(card_key(one.notice.subject.value()));
    if (card == outbox.cards.end()) continue;
    card->second.message_id = one.message_id;
    if (card->second.shown != one.notice.head) card->second.shown_at = one.at;
    card->second.shown = one.notice.head;
  }
  std::erase_if(outbox.channels, [&](const auto& entry) { return entry.second < now - notice_lifetime; });
  std::erase_if(outbox.pending, [&](const Notice& notice) {
    return std::ranges::none_of(outbox.channels, [&](const auto& entry) { return notice_lacks(notice, entry.first); });
  });
}

}  // namespace cs
