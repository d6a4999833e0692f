#pragma once

#include <string>
#include <string_view>

namespace cs {

inline constexpr std::size_t short_hash_size = 8;

// 48 bits in URL-safe characters, the same on every machine. For telling texts apart, not for security.
std::string short_hash(std::string_view text);

}  // namespace cs
