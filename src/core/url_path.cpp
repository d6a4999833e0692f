#include "core/url_path.hpp"

#include <fmt/format.h>

#include <cctype>

namespace cs {

std::string path_in_url(std::string_view path) {
  std::string encoded;
  for (const unsigned char c : path) {
    const bool plain = std::isalnum(c) != 0 || c == '/' || c == '.' || c == '-' || c == '_';
    encoded += plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  return encoded;
}

}  // namespace cs
