// Takes Telegram's updates from getUpdates. One handed over by a relay goes to steps/phone_events.hpp.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "core/ids.hpp"

namespace cs::steps {

struct Receiving {
  std::optional<RepoName> home;
  bool follow = false;   // wait for more, and outlast failures, until the process is stopped
  bool dry_run = false;  // say what each would do, and leave it with Telegram
  std::function<void(std::int64_t update_id, const std::string& outcome)> report;
};

// Telegram is told to forget an update only after it is done, and the state knows what is done, so
// this can be killed at any point.
void receive_updates(const Receiving& receiving);

}  // namespace cs::steps
