// The secrets that this process holds, so that nothing it prints, posts or stores contains one.
// The variables of docs/configuration.md are known from the start.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace cs::sys {

std::optional<std::string> secret_env(std::string_view name);  // reads it and remembers it
void remember_secret(std::string_view value);

// Both also know each secret's base64 form.
std::string redact(std::string_view text);
bool contains_secret(std::string_view text);

}  // namespace cs::sys
