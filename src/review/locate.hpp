// Checks what a reviewer quoted against the code. Models copy text well and count lines badly.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/review.hpp"
#include "review/chunks.hpp"

namespace cs::review {

// The lines of `content` that hold `quote`, the nearest to line `near` if several do. White space,
// diff marks, line numbers and bytes outside ASCII are ignored.
std::optional<LineRange> find_quote(std::string_view content, std::string_view quote, int near);

// Whether `code` is known to be gone from `content`. Code that cannot be searched for, such as a blank line, never is.
bool is_rewritten(std::string_view code, std::string_view content);

// Sets line, end_line, code and in_diff from the quote, and drops a suggestion that would replace
// other lines than it was written for. `file` is null outside the change. False where the quote is
// neither in `head` nor among the removed lines: the finding then keeps the line it claimed.
bool locate(Finding& finding, std::string_view quote, std::string_view head, const FileDiff* file);

// The path in `chunk` that a reviewer meant by `written`, such as "b/src/x.c" or "x.c".
std::optional<std::string> meant_path(std::string_view written, const Chunk& chunk);

}  // namespace cs::review
