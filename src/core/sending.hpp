// The outbox's side of delivering: who sends, what each channel still lacks, and what went out.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/outbox.hpp"

namespace cs {

// Queues how a pull request stands: as a decision if that was not asked before, else as a new text
// for its message if `digest` has changed and `edits` says that a channel can show one.
void queue_card(Outbox& outbox, Notice notice, const std::string& digest, bool closed, bool edits, Time now);

// Telegram shows progress by editing a card; the other channels get a line for each event.
bool channel_takes(Channel channel, NoticeKind kind);
std::vector<Notice> unsent(const Outbox& outbox, Channel channel, Time now);

// Telegram numbers messages for each chat, so in a new one an old id would name someone else's message.
void enter_chat(Outbox& outbox, const std::string& chat);

// False where these channels lack nothing, or another process is delivering.
bool begin_sending(Outbox& outbox, const std::string& sender, std::span<const Channel> channels, Time now);

struct Sent {
  Channel channel = Channel::telegram;
  Notice notice;
  std::int64_t message_id = 0;  // of a card
  Time at;
};
void end_sending(Outbox& outbox, const std::string& sender, std::span<const Sent> sent, Time now);

// A sender starts no request after this, so that it is done well before its turn expires.
inline constexpr Seconds sending_time{60};

}  // namespace cs
