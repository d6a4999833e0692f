#include "sys/env.hpp"

#include <cstdlib>

#include "core/text.hpp"

namespace cs::sys {

std::optional<std::string> env(std::string_view name) {
  const char* raw = std::getenv(std::string(name).c_str());
  const auto value = text::trim(raw == nullptr ? "" : raw);
  return value.empty() ? std::nullopt : std::optional(std::string(value));
}

std::string env_url(std::string_view name, std::string_view fallback) {
  auto url = env(name).value_or(std::string(fallback));
  while (url.ends_with('/')) url.pop_back();
  return url;
}

bool in_actions() { return env("GITHUB_ACTIONS") == "true"; }

}  // namespace cs::sys
