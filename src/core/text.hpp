#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cs::text {

std::string_view trim(std::string_view text);
std::string_view without_bom(std::string_view text);
std::string lower(std::string_view text);  // ASCII only
bool iequals(std::string_view a, std::string_view b);
bool contains(std::string_view text, std::string_view part);
bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

// The views point into `text`.
std::vector<std::string_view> split(std::string_view text, char separator);
std::vector<std::string_view> lines(std::string_view text);  // without LF or CRLF
std::string_view first_line(std::string_view text);
std::string join(std::span<const std::string> parts, std::string_view separator);

// At most `max_bytes`, cut between characters and ended with an ellipsis where it was cut.
std::string clip(std::string_view text, std::size_t max_bytes);
// Runs of white space and control characters become one space.
std::string one_line(std::string_view text);

// The whole of the trimmed text must be the number.
std::optional<std::int64_t> to_integer(std::string_view text);
std::optional<double> to_number(std::string_view text);

std::string count(std::size_t n, std::string_view noun);  // "1 file", "2 files"
std::string dollars(double usd);                          // "$0.42"

// The closest candidate, if it is close enough to be a slip of the keys.
std::optional<std::string> nearest(std::string_view word, std::span<const std::string> candidates);

// Replaces each {{name}} in one pass, so that a value is never read as a placeholder.
// A name that is not given stays as it is.
struct Placeholder {
  std::string_view name;
  std::string_view value;
};
std::string fill(std::string_view pattern, std::initializer_list<Placeholder> values);

}  // namespace cs::text
