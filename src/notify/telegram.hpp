// The Telegram Bot API. Its calls throw as notify/exchange.hpp describes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "codec/json.hpp"
#include "core/outbox.hpp"
#include "sys/http.hpp"

namespace cs::notify {

// A message or a press. Any other kind of update has only its id.
struct Update {
  std::int64_t id = 0;
  std::int64_t user = 0;
  std::int64_t chat = 0;
  std::string chat_name;  // @name, for a public chat
  std::int64_t message_id = 0;
  std::int64_t reply_to = 0;
  Time written_at;
  std::string text;      // or the button's data
  std::string press_id;  // empty for a message
};
Update read_update(const json::View& view);

// Changes with the bot and with TELEGRAM_CHAT_ID, and gives away neither.
std::string chat_tag();

class Telegram {
 public:
  // `receiver` says whether presses get to us. Error(invalid) names a variable that is missing.
  explicit Telegram(bool receiver);

  bool is_notice_chat(const Update& update) const;  // TELEGRAM_CHAT_ID

  std::int64_t send(const Notice& notice) const;
  void reply(const Update& to, const Notice& notice) const;

  // Keeps one message for a pull request, and gives its id. An edit makes no sound, so a decision
  // takes the old message's place as a new one.
  std::int64_t show_card(const Notice& notice, std::int64_t message_id) const;

  // Asking from `offset` tells Telegram to forget all earlier updates.
  std::vector<Update> updates(std::int64_t offset, Seconds wait) const;
  // Ends the button's spinner. False where Telegram no longer takes an answer to that press.
  bool acknowledge(const Update& press, const std::string& text) const;
  std::string bot_name() const;

 private:
  http::Response attempt(std::string_view method, const json::Value& body, Seconds wait = {}) const;
  json::Document call(std::string_view method, const json::Value& body, Seconds wait = {}) const;
  json::Value message(const std::string& chat, const Notice& notice) const;

  std::string base_url_;
  std::string chat_;
  bool receiver_;
};

}  // namespace cs::notify
