#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/ids.hpp"
#include "core/names.hpp"
#include "core/time.hpp"

namespace cs {

enum class Channel { telegram, slack, discord, file, console };
constexpr auto names(Channel) {
  return std::to_array<std::string_view>({"telegram", "slack", "discord", "file", "console"});
}

// How much is said about a pull request: nothing; its progress and what stops it; or also, once it
// is approved, the question whether to merge it.
enum class NoticeTier { silent, notify, decision };
constexpr auto names(NoticeTier) { return std::to_array<std::string_view>({"silent", "notify", "decision"}); }

inline constexpr std::string_view order_label = "nl-order";

struct OrderSettings {
  std::optional<AgentName> agent;  // nothing: the first that can be reached
  std::vector<std::string> labels = {"agent"};
  std::string context;  // what the agent should know about the repositories
  double max_cost = 0.5;
};

enum class WatchTier { maker, builder, cto };
constexpr auto names(WatchTier) { return std::to_array<std::string_view>({"maker", "builder", "cto"}); }

struct WatchSettings {
  WatchTier tier = WatchTier::cto;
};

struct NotifySettings {
  std::optional<std::vector<Channel>> channels;  // nothing: each that the environment sets up
  std::string file;
  NoticeTier tier = NoticeTier::notify;
  std::vector<std::int64_t> telegram_users;  // who may press and command; none means no receiver
  OrderSettings orders;
  WatchSettings watch;
};

}  // namespace cs
