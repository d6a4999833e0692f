// What a comment asks for. Whether its author may ask is for the caller to check.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/pull.hpp"

namespace cs {

// The hidden first line of whatever we post. With a personal token our posts come from a writer's
// account, so this is what tells them from that person's own words.
std::string post_marker(std::string_view key);
bool is_our_post(std::string_view body);

// Slash commands at the start of a line, and REWORK or "changes requested" as an instruction.
// Quotes, code, hidden text and our own posts hold none, and a marker such as [skip-review] cancels
// review and rework. Leaves `id`, `by` and `at` unset.
std::vector<Command> parse_commands(std::string_view body);

// A command from chat as the body of a comment, to follow the marker of `relay_key`.
std::string relay_key(const Command& command);
std::string write_relay(const Command& command);
// From the whole comment. Leaves `id` and `at` unset.
std::optional<Command> read_relay(std::string_view body);

}  // namespace cs
