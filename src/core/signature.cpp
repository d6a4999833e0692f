#include "core/signature.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <span>
#include <vector>

#include "core/hash.hpp"
#include "core/text.hpp"
#include "core/window.hpp"

namespace cs {
namespace {

using Phrases = std::initializer_list<std::string_view>;

constexpr std::size_t signature_log_bytes = 256 * 1024;
constexpr std::size_t signature_line_bytes = 1000;
constexpr std::size_t signature_lines = 60;
constexpr std::size_t short_log_lines = 8;

bool is_log_digit(char c) { return c >= '0' && c <= '9'; }
bool is_log_word_char(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; }
bool is_log_hex(char c) { return std::isxdigit(static_cast<unsigned char>(c)) != 0; }

bool holds_phrase(std::string_view line, Phrases phrases) {
  return std::ranges::any_of(phrases, [&](auto phrase) { return text::contains(line, phrase); });
}

// In a shape, '9' is a digit and 'x' a hex digit.
bool starts_with_shape(std::string_view text, std::string_view shape) {
  return text.size() >= shape.size() && std::equal(shape.begin(), shape.end(), text.begin(), [](char want, char c) {
           return want == '9' ? is_log_digit(c) : want == 'x' ? is_log_hex(c) : want == c;
         });
}

std::size_t end_of_run(std::string_view text, std::size_t from, std::string_view characters) {
  return std::min(text.find_first_not_of(characters, from), text.size());
}

// Each of these gives the length of what starts `text`, or 0.
std::size_t time_stamp_length(std::string_view text) {
  for (const std::string_view shape : {"9999-99-99T99:99", "9999-99-99 99:99", "99:99:99", "9:99:99"}) {
    if (!starts_with_shape(text, shape)) continue;
    const auto end = end_of_run(text, shape.size(), "0123456789:.,+");
    return end + (text.substr(end).starts_with('Z') ? 1 : 0);
  }
  return starts_with_shape(text, "9999-99-99") || starts_with_shape(text, "9999/99/99") ? 10 : 0;
}

std::size_t duration_length(std::string_view text) {
  if (!is_log_digit(text.front())) return 0;
  auto end = end_of_run(text, 0, "0123456789.");
  if (text.substr(end).starts_with(' ')) ++end;
  for (const std::string_view unit : {"ns", "us", "ms", "s", "sec", "secs", "seconds", "m", "min", "minutes", "h"}) {
    const auto after = end + unit.size();
    if (!text.substr(end).starts_with(unit)) continue;
    if (after == text.size() || std::isalpha(static_cast<unsigned char>(text[after])) == 0) {
      return after +
             (starts_with_shape(text.substr(after), "9") ? end_of_run(text.substr(after), 0, "0123456789.ms") : 0);
    }
  }
  return 0;
}

// The folders of a temporary path. The file's own name stays, unless it is all there is.
std::size_t temporary_path_length(std::string_view text) {
  for (const std::string_view root : {"/tmp/", "/var/tmp/", "/var/folders/", "/_temp/", "\\Temp\\"}) {
    if (!text.starts_with(root)) continue;
    const auto path = text.substr(0, text.find_first_of(" \t'\"`:,)"));
    const auto last = path.find_last_of("/\\");
    return last < root.size() ? path.size() : last;
  }
  return 0;
}

// ":12:5" or "(12,5)" after a file or host name; "status:404" is not one.
std::size_t position_length(std::string_view before, std::string_view text) {
  if (!starts_with_shape(text, ":9") && !starts_with_shape(text, "(9")) return 0;
  const auto name = before.substr(before.find_last_of(" \t(") + 1);
  const auto end = end_of_run(text, 1, "0123456789:,");
  if (text.front() == '(') return text::contains(name, ".") && text.substr(end).starts_with("):") ? end : 0;
  return holds_phrase(name, {".", "/", "~", "localhost"}) || text[end - 1] == ':' ? end : 0;
}

bool is_generated_id(std::string_view before, std::string_view word) {
  if (std::ranges::none_of(word, is_log_digit)) return false;
  if (word.starts_with("0x")) return word.size() >= 8;
  if (std::ranges::all_of(word, is_log_hex) && word.size() >= (std::ranges::all_of(word, is_log_digit) ? 9 : 7)) {
    return true;
  }
  int switches = 0;
  for (std::size_t i = 1; i < word.size(); ++i) switches += is_log_digit(word[i]) != is_log_digit(word[i - 1]) ? 1 : 0;
  if (word.size() >= 8 && switches >= 4) return true;

  const auto lead = before.substr(0, before.find_last_not_of(" :=#_-") + 1);
  const auto start = std::find_if_not(lead.rbegin(), lead.rend(), is_log_word_char).base();
  const auto label = text::lower(std::string_view(start, lead.end()));
  constexpr auto labels =
      std::to_array<std::string_view>({"line", "col", "column", "id", "pid", "run", "job", "build", "req", "request",
                                       "port", "attempt", "worker", "thread", "seed", "goroutine", "node"});
  return std::ranges::find(labels, label) != labels.end();
}

std::string without_particulars(std::string_view line) {
  // A code frame's gutter: "> 12 | text".
  const auto gutter = end_of_run(line, 0, "0123456789> ");
  if (line.substr(gutter).starts_with('|')) line.remove_prefix(gutter);

  constexpr std::string_view uuid = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
  std::string result;
  while (!line.empty()) {
    const auto skipped = std::max({time_stamp_length(line), duration_length(line), temporary_path_length(line),
                                   position_length(result, line), starts_with_shape(line, uuid) ? uuid.size() : 0});
    const std::size_t word = std::ranges::find_if_not(line, is_log_word_char) - line.begin();
    const auto token = line.substr(0, skipped > 0 ? skipped : std::max<std::size_t>(word, 1));
    result += skipped > 0 || is_generated_id(result, token) ? "~" : token;
    line.remove_prefix(token.size());
  }
  return result;
}

std::string plain_log_line(std::string_view raw) {
  std::string line = text::clip(raw, signature_line_bytes);
  for (auto at = line.find("\x1b["); at != std::string::npos; at = line.find("\x1b[", at)) {
    line.erase(at, end_of_run(line, at + 2, "0123456789;?") + 1 - at);
  }
  line.erase(0, time_stamp_length(line));
  return text::one_line(text::trim(line));
}

// What any failure of that tool prints.
bool says_nothing_particular(std::string_view line) {
  const auto lower = text::lower(line);
  return lower.empty() ||
         (lower.size() < 70 && holds_phrase(lower, {"process completed with exit code", "failed with exit code"})) ||
         holds_phrase(lower, {"a complete log of this run", "ninja: build stopped", "##[group]", "##[endgroup]"}) ||
         (lower.starts_with("make") && holds_phrase(lower, {"] error ", "leaving directory"}));
}

bool names_an_error(std::string_view line) {
  return holds_phrase(text::lower(line),
                      {"error", "err!", "fail", "fatal", "panic", "exception", "assert", "expected", "received",
                       "not ok", "not found", "undefined", "cannot", "●", "✕", "✗", "✖"});
}

// The output of the last step of an Actions log, without the script that the runner echoes first.
std::vector<std::string> last_step_output(std::string_view log) {
  if (log.size() > signature_log_bytes) log.remove_prefix(log.size() - signature_log_bytes);
  std::vector<std::string> output;
  bool in_script = false;
  for (const auto raw : text::lines(text::without_bom(log))) {
    const auto line = plain_log_line(raw);
    if (line.starts_with("##[group]Run ")) {
      output.clear();
      in_script = true;
    }
    if (!in_script && !says_nothing_particular(line)) output.push_back(text::replace_all(line, "##[error]", ""));
    if (line.starts_with("##[endgroup]")) in_script = false;
  }
  return output;
}

// A line that names an error often leaves the particulars to the next one.
std::vector<std::string> telling_lines(std::string_view log) {
  auto output = last_step_output(log);
  if (output.size() <= short_log_lines) return output;
  std::vector<std::string> telling;
  bool after_error = false;
  for (const auto& line : output) {
    const bool error = names_an_error(line);
    if (error || after_error) telling.push_back(line);
    after_error = error;
  }
  keep_last(output, short_log_lines);
  keep_last(telling, signature_lines);
  return telling.empty() ? output : telling;
}

}  // namespace

std::string error_lines(std::string_view log) {
  const auto lines = telling_lines(log);
  return text::join(std::span(lines).first(std::min(lines.size(), short_log_lines)), "\n");
}

std::string error_signature(std::string_view log) {
  auto lines = telling_lines(log);
  for (auto& line : lines) line = without_particulars(line);
  std::ranges::sort(lines);  // parallel tests fail in any order
  return lines.empty() ? "" : short_hash(text::join(lines, "\n"));
}

}  // namespace cs
