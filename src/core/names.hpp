// The spelling of enums in files, flags and output. Beside an enum, list its names in order:
//   constexpr auto names(Colour) { return std::to_array<std::string_view>({"red", "dark-blue"}); }
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/error.hpp"

namespace cs {

template <class E>
concept Named = std::is_enum_v<E> && requires(E value) {
  names(value);
};

template <Named E>
constexpr std::string_view name_of(E value) {
  return names(value).at(static_cast<std::size_t>(value));
}

// Ignores letter case and surrounding spaces, and takes '_' for '-'.
std::optional<std::size_t> find_name(std::span<const std::string_view> known, std::string_view text);
[[noreturn]] void fail_unknown_name(std::span<const std::string_view> known, std::string_view text,
                                    std::string_view what, ErrorKind kind);

template <Named E>
std::optional<E> from_name(std::string_view text) {
  const auto index = find_name(names(E{}), text);
  return index ? std::optional(static_cast<E>(*index)) : std::nullopt;
}

// Throws an error that lists the allowed names; `what` says where the text came from.
template <Named E>
E parse_name(std::string_view text, std::string_view what, ErrorKind kind = ErrorKind::invalid) {
  if (const auto value = from_name<E>(text)) return *value;
  fail_unknown_name(names(E{}), text, what, kind);
}

}  // namespace cs
