// Results go to stdout and progress to stderr. Both are redacted, and no text can act as a
// terminal escape or a workflow command. Safe to call from any thread.
#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

namespace cs::sys {

void print(std::string_view text);       // adds a final newline if there is none
void print_json(std::string_view json);  // stays the same JSON value
void print_progress(std::string_view text);

template <class... Args>
void progress(fmt::format_string<Args...> format, Args&&... args) {
  print_progress(fmt::format(format, std::forward<Args>(args)...));
}

// Colours `text` where `print` writes to a terminal and NO_COLOR is unset.
enum class Style { bold, dim, red, green, yellow };
std::string styled(Style style, std::string_view text);

// Outside Actions these do nothing.
void set_step_output(std::string_view name, std::string_view value);
void add_step_summary(std::string_view markdown);

}  // namespace cs::sys
