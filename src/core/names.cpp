#include "core/names.hpp"

#include <fmt/format.h>

#include "core/text.hpp"

namespace cs {

std::optional<std::size_t> find_name(std::span<const std::string_view> known, std::string_view text) {
  const auto wanted = text::replace_all(text::trim(text), "_", "-");
  for (std::size_t i = 0; i < known.size(); ++i) {
    if (text::iequals(text::replace_all(known[i], "_", "-"), wanted)) return i;
  }
  return std::nullopt;
}

void fail_unknown_name(std::span<const std::string_view> known, std::string_view text, std::string_view what,
                       ErrorKind kind) {
  fail(kind, "{} is '{}', but must be one of: {}.", what, text::clip(text, 80), fmt::join(known, ", "));
}

}  // namespace cs
