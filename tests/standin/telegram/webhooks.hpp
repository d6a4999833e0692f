// One incoming webhook each of Slack and Discord, which refuse what their documentation rules out.
#pragma once

#include <mutex>

#include "standin/server.hpp"

namespace standin {

struct HookMessage {
  std::string text;  // as shown
  bool pings = false;
  bool quiet = false;
};

class Webhooks {
 public:
  static constexpr const char* slack_path = "/services/T000/B000/dummy-slack-hook-secret";
  static constexpr const char* discord_path = "/api/webhooks/1000/dummy-discord-hook-secret";

  Webhooks();
  Strings environment() const;
  std::vector<HookMessage> slack() const;
  std::vector<HookMessage> discord() const;

 private:
  Response handle(const Request& request);

  mutable std::mutex mutex_;
  std::vector<HookMessage> slack_, discord_;

 public:
  Server server;  // last, so that it stops first
};

}  // namespace standin
