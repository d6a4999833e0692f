// What a Telegram button carries, within the 64 bytes that it may hold.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "codec/json.hpp"
#include "core/outbox.hpp"

namespace cs::notify {

struct Press {
  CommandKind kind = CommandKind::hold;
  Subject subject;
  Sha head;
};

// Without a receiver a press would go nowhere, so each button opens the pull request instead.
json::Value keyboard_of(const Notice& notice, bool receiver);

// Nothing for data that we did not write, or for a repository that is no longer served.
std::optional<Press> read_press(std::string_view data, std::span<const RepoName> served);

}  // namespace cs::notify
