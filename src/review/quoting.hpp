// Others' text in a prompt. Each line gets a prefix and holds no other line break, so none can
// pass for one of the prompt's own headings.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace cs::review {

// Control characters become their Unicode pictures, except tabs and a final carriage return.
void append_visible(std::string& out, std::string_view line);
std::string visible(std::string_view line);

// "> " before each line.
std::string quoted(std::string_view text, std::size_t max_bytes);

// "12| " before each of the lines from index `begin` up to `end`; long lines are clipped.
std::string numbered(std::span<const std::string_view> lines, std::size_t begin, std::size_t end);

}  // namespace cs::review
