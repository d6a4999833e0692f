// Tells what the author of a Markdown comment says from what they only show.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cs {

inline constexpr char unspoken = '\x01';

struct SpokenLine {
  std::string_view raw;
  std::string spoken;  // as long as `raw`, with `unspoken` for each byte of a quote, code or hidden text
};

std::vector<SpokenLine> spoken_lines(std::string_view markdown);

}  // namespace cs
