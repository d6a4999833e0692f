// A stateful Telegram Bot API with one bot and one group. Tests act on it as people would.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <set>

#include "standin/server.hpp"

namespace standin {

struct BotMessage {
  std::int64_t id = 0;
  std::int64_t chat = 0;
  std::string text;               // as shown
  std::vector<std::string> live;  // mentions, commands and links in it
  Json keyboard = Json::array();
  bool buzzed = false;
  std::int64_t reply_to = 0;
  int edits = 0;

  std::vector<std::string> labels() const;
  Json button(const std::string& label) const;  // throws if there is none
};

class Telegram {
 public:
  static constexpr std::int64_t group = -1001234567890, maintainer = 7000000001, stranger = 7000000002;
  static constexpr std::int64_t upgraded_group = -4001;  // has become `group`
  static constexpr const char* token = "123456:dummy-bot-token-for-the-stand-in";

  Telegram();
  ~Telegram();
  Strings environment() const;

  // Each gives the update, which also waits for getUpdates.
  Json say(const std::string& text, std::int64_t user = maintainer, const Json& fields = Json::object());
  Json press(const BotMessage& message, const std::string& label, std::int64_t user = maintainer);
  void erase(std::int64_t message);

  std::vector<BotMessage> messages() const;  // those still in the chat, oldest first
  BotMessage last() const;
  std::vector<std::string> toasts() const;  // the answers to presses
  int buzzes() const;
  int unconfirmed() const;
  int polling() const;
  std::vector<std::string> violations() const;  // why requests were refused as malformed
  std::string transcript() const;               // the chat as a person would see it

  void throttle(int seconds, int times = 1);  // 429 for the next messages
  void expire_presses();                      // they can no longer be answered
  bool has_webhook = false;
  bool messages_are_old = false;  // past the 48 hours in which a bot may delete one

 private:
  Response handle(const Request& request);
  Json call(const std::string& method, const Json& body, std::unique_lock<std::mutex>& lock);
  Json get_updates(const Json& body, std::unique_lock<std::mutex>& lock);
  std::vector<BotMessage>::iterator find(const Json& body, const std::string& purpose);
  Json queue(const std::string& kind, Json content);

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<BotMessage> messages_;
  std::deque<Json> updates_;
  std::set<std::string> open_presses_;
  std::vector<std::string> toasts_, violations_;
  std::int64_t last_message_ = 0, last_update_ = 900'000'000;
  int buzzes_ = 0, polls_ = 0, polling_ = 0;
  bool closing_ = false;

 public:
  Server server;  // last, so that it stops first
};

}  // namespace standin
