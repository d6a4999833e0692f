// Which channels this process can use, and one way to send to any of them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/outbox.hpp"

namespace cs::notify {

// What to set so that `channel` works; nothing where it does.
std::optional<std::string> missing_for(Channel channel, const NotifySettings& settings);

// The listed channels that are set up here; with no list, all that are, except the console.
std::vector<Channel> active_channels(const NotifySettings& settings);

// Throws as notify/exchange.hpp describes.
void send_notice(Channel channel, const Notice& notice, const NotifySettings& settings);

}  // namespace cs::notify
