#include "sys/console.hpp"

#include <unistd.h>

#include <array>
#include <cstdio>

#include "core/text.hpp"
#include "sys/crypto.hpp"
#include "sys/env.hpp"
#include "sys/files.hpp"
#include "sys/secrets.hpp"

namespace cs::sys {
namespace {

// In the order of Style, then the reset. These are the only escapes that reach a terminal.
constexpr std::array<std::string_view, 6> style_codes = {"\x1b[1m",  "\x1b[2m",  "\x1b[31m",
                                                         "\x1b[32m", "\x1b[33m", "\x1b[0m"};

bool uses_colour() {
  static const bool colour = isatty(STDOUT_FILENO) != 0 && !env("NO_COLOR") && env("TERM") != "dumb";
  return colour;
}

std::string without_controls(std::string_view text) {
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto c = static_cast<unsigned char>(text[i]);
    if (c == '\r' && text.substr(i).starts_with("\r\n")) continue;
    bool plain = (c >= ' ' && c != 0x7F) || c == '\n' || c == '\t';
    if (c == 0x1B && uses_colour()) {
      for (const auto code : style_codes) plain = plain || text.substr(i).starts_with(code);
    }
    result += plain ? std::string(1, text[i]) : fmt::format("\\x{:02x}", c);
  }
  return result;
}

// The runner obeys a line that starts with "::" after any white space, and "##[" anywhere.
std::string without_workflow_commands(std::string_view text) {
  std::string result;
  for (const auto line : text::lines(text)) {
    std::size_t start = 0;
    while (start < line.size() && (line[start] == ' ' || line[start] == '\t' || (line[start] & 0x80) != 0)) ++start;
    if (line.substr(start).starts_with("::")) result += "> ";
    result.append(text::replace_all(line, "##[", "## [")).append("\n");
  }
  return result;
}

void write_line(std::FILE* stream, std::string text) {
  if (!text.ends_with('\n')) text += '\n';
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

std::string safe_to_print(std::string_view text) {
  auto result = without_controls(redact(text));
  if (in_actions()) return without_workflow_commands(result);
  return result;
}

}  // namespace

void print(std::string_view text) { write_line(stdout, safe_to_print(text)); }
void print_progress(std::string_view text) { write_line(stderr, safe_to_print(text)); }
void print_json(std::string_view json) { write_line(stdout, text::replace_all(redact(json), "##[", R"(#\u0023[)")); }

std::string styled(Style style, std::string_view text) {
  if (!uses_colour()) return std::string(text);
  return fmt::format("{}{}{}", style_codes.at(static_cast<std::size_t>(style)), text, style_codes.back());
}

void set_step_output(std::string_view name, std::string_view value) {
  const auto file = env("GITHUB_OUTPUT");
  if (!file) return;
  const auto safe = redact(value);
  if (safe.find_first_of("\r\n") == std::string::npos) return append_file(*file, fmt::format("{}={}\n", name, safe));
  append_file(*file, fmt::format("{0}<<{1}\n{2}\n{1}\n", name, random_hex(32), safe));
}

void add_step_summary(std::string_view markdown) {
  // GitHub drops a summary past 1 MiB whole.
  constexpr std::uintmax_t limit = 1'000'000;
  const auto file = env("GITHUB_STEP_SUMMARY");
  if (!file) return;
  const auto used = std::filesystem::exists(*file) ? std::filesystem::file_size(*file) : 0;
  if (used < limit) append_file(*file, text::clip(redact(markdown), limit - used) + "\n\n");
}

}  // namespace cs::sys
