#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace cs::sys {

// Trimmed. An empty variable counts as unset, since Actions passes a missing secret as one.
std::optional<std::string> env(std::string_view name);

// A URL from the environment, or `fallback`, without a final slash.
std::string env_url(std::string_view name, std::string_view fallback);

bool in_actions();

}  // namespace cs::sys
