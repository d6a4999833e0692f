// Slack's and Discord's incoming webhooks. Both throw as notify/exchange.hpp describes.
#pragma once

#include <string>

#include "core/outbox.hpp"

namespace cs::notify {

void post_to_slack(const std::string& webhook, const Notice& notice);
void post_to_discord(const std::string& webhook, const Notice& notice);

}  // namespace cs::notify
