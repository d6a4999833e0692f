#include "core/hash.hpp"

#include <cstdint>

namespace cs {

std::string short_hash(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;  // FNV-1a
  for (const unsigned char byte : text) hash = (hash ^ byte) * 0x100000001b3;
  hash ^= hash >> 32;  // its low bits alone mix poorly

  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  std::string result;
  for (; result.size() < short_hash_size; hash /= digits.size()) result += digits[hash % digits.size()];
  return result;
}

}  // namespace cs
