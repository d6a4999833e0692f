// Names in source code, found by the shape of a line. It is a guess that serves any language with
// C, Python or Ruby habits, and it only picks extra context: it never decides what is reviewed.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

namespace cs::review {

// Files that can call each other have the same family. Empty where the file is not source code.
std::string_view language_family(std::string_view path);

// Takes the first identifier off the front of `text`; empty at the end.
std::string_view take_identifier(std::string_view& text);

// The function, type or top-level constant that this line defines; empty for any other line.
std::string_view defined_name(std::string_view line);

std::vector<std::string_view> called_names(std::string_view line);

std::size_t indent_of(std::string_view line);

// The index just past the definition that starts at `start`, looking no further than `limit`.
std::size_t definition_end(std::span<const std::string_view> lines, std::size_t start, std::size_t limit);

}  // namespace cs::review
