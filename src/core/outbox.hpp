// What the state remembers about notices and chat: what is still to send, what was sent, and what
// was received. All of it is bounded, and nothing here depends on a channel being set up.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/ids.hpp"
#include "core/pull.hpp"
#include "core/settings/notify.hpp"
#include "core/time.hpp"

namespace cs {

// Longer than the daily pass, so that an idle repository still tries a notice again. Whatever is
// older is neither queued nor remembered.
inline constexpr Seconds notice_lifetime = std::chrono::hours(72);

// `status` is a new text for a pull request's one Telegram message; `progress` is an event in its
// life, for the channels that cannot edit.
enum class NoticeKind { status, progress, decision, breaker, summary, message };
constexpr auto names(NoticeKind) {
  return std::to_array<std::string_view>({"status", "progress", "decision", "breaker", "summary", "message"});
}

enum class NoticeLevel { info, warn, error, blocker };
constexpr auto names(NoticeLevel) { return std::to_array<std::string_view>({"info", "warn", "error", "blocker"}); }

// All text is plain: each channel escapes it.
struct Notice {
  std::string id;  // the same for every report of one event
  NoticeKind kind = NoticeKind::message;
  NoticeLevel level = NoticeLevel::info;
  Time at;  // of the event
  std::string title;
  std::string body;
  std::string url;
  std::vector<std::pair<std::string, std::string>> meta;
  std::optional<Subject> subject;
  Sha head;                          // the commit that it shows
  std::vector<CommandKind> buttons;  // each acts on `head`
  int commands_seen = 0;             // on the pull request; tells a second press from a new wish
  std::vector<Channel> sent;
  bool operator==(const Notice&) const = default;

  // Whether it says how a pull request stands, which stays true until the next such notice.
  bool is_card() const { return kind == NoticeKind::status || kind == NoticeKind::decision; }
  bool is_loud() const {
    if (kind == NoticeKind::message) return level != NoticeLevel::info;
    return kind == NoticeKind::decision || kind == NoticeKind::breaker;
  }
};

// A pull request's one Telegram message.
struct Card {
  std::string digest;  // of the newest text that was queued
  std::string asked;   // the last decision that was queued
  Time changed_at;
  bool closed = false;
  std::int64_t message_id = 0;
  Sha shown;  // the commit in the chat, and since when
  Time shown_at;
  bool operator==(const Card&) const = default;
};

// What a job was asked for: one of `command`, `order` and `issue`. An event comes only once, so this is
// kept until the job is done.
struct Errand {
  std::string command;  // as it could be typed in chat
  std::string order;
  std::string from;              // of the order
  std::optional<Subject> issue;  // that holds an order
  bool operator==(const Errand&) const = default;
};

// A press, a chat command or an order that was begun or finished.
struct Received {
  std::string holder;  // the process or run that is at it
  Time at;
  int attempts = 0;
  bool done = false;
  std::optional<Errand> errand;
  bool operator==(const Received&) const = default;
};

// One process at a time delivers, so that two jobs never send the same notice.
struct Sender {
  std::string id;
  Time expires_at;
  bool operator==(const Sender&) const = default;
};

struct Outbox {
  std::vector<Notice> pending;         // oldest first
  std::map<std::string, Time> queued;  // notice ids
  std::map<std::string, Card> cards;   // by owner/name#number
  std::string chat;                    // tells the Telegram chat that holds their messages from another
  std::map<Channel, Time> channels;    // when each was last set up in a job; a notice waits for all of them
  std::optional<Sender> sender;
  std::map<std::string, Received> received;  // by a key that every delivery of one wish shares
  bool operator==(const Outbox&) const = default;
};

std::string card_key(const Subject& subject);

// Call these inside the state update that records the event; steps/announce.hpp delivers later.
// Each returns false, and changes nothing, for an event that was queued before or is too old.
bool queue_notice(Outbox& outbox, Notice notice, Time now);
// `reason` says what failed and what happens next. `stopped` is a hard stop rather than a pause.
bool queue_breaker_trip(Outbox& outbox, const AgentName& agent, bool stopped, const std::string& reason, Time now);
// Once for each UTC day. `text` is a few plain lines; `url` is the summary issue's, or empty.
bool queue_summary(Outbox& outbox, const std::string& text, const std::string& url, Time now);

}  // namespace cs
