#include "core/markdown.hpp"

#include <algorithm>
#include <cctype>

#include "core/text.hpp"

namespace cs::markdown {
namespace {

// GitHub finds mentions, references, emoji and URLs in the rendered text, where a backslash no
// longer protects them. An invisible word joiner does.
constexpr std::string_view word_joiner = "&#8288;";

bool starts_autolink(std::string_view rest) {
  if (rest.size() < 2) return false;
  const auto next = static_cast<unsigned char>(rest[1]);
  if (rest[0] == '@') return std::isalnum(next) != 0;
  if (rest[0] == '#') return std::isdigit(next) != 0;
  if (text::iequals(rest.substr(0, 4), "www.")) return true;
  if (text::iequals(rest.substr(0, 3), "gh-")) return rest.substr(3, 1).find_first_of("0123456789") == 0;
  if (rest[0] != ':') return false;
  const auto close = rest.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_+-", 1);
  return rest.starts_with("://") || (close != std::string_view::npos && close > 1 && rest[close] == ':');
}

std::string escape_inline(std::string_view text) {
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '<' || c == '>' || c == '&') {
      result += html(text.substr(i, 1));
      continue;
    }
    if (text::contains("\\`*_[]#|~$", text.substr(i, 1))) result += '\\';
    result += c;
    if (starts_autolink(text.substr(i))) result += word_joiner;
  }
  return result;
}

// At the start of a line these would open a list, a rule or a heading.
std::string escape_line_start(std::string line) {
  const auto mark = line.find_first_not_of("0123456789");
  if (mark == std::string::npos) return line;
  const bool numbered = mark > 0 && (line.substr(mark, 2) == ". " || line.substr(mark, 2) == ") ");
  if (numbered || line[0] == '-' || line[0] == '+' || line[0] == '=') line.insert(mark, "\\");
  return line;
}

std::string backticks_around(std::string_view text, std::size_t at_least) {
  std::size_t longest = 0;
  std::size_t run = 0;
  for (const char c : text) {
    run = c == '`' ? run + 1 : 0;
    longest = std::max(longest, run);
  }
  std::string ticks(std::max(at_least, longest + 1), '`');
  return ticks;
}

std::string line_with_code_spans(std::string_view line) {
  const auto parts = text::split(line, '`');
  const bool paired = parts.size() % 2 == 1 && !text::contains(line, "``");
  if (!paired) return escape_line_start(escape_inline(line));
  std::string result;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    result += i % 2 == 0 ? escape_inline(parts[i]) : "`" + std::string(parts[i]) + "`";
  }
  return escape_line_start(result);
}

}  // namespace

std::string escape(std::string_view text) { return escape_line_start(escape_inline(text::one_line(text))); }

std::string prose(std::string_view text) {
  std::string result;
  std::optional<std::string> block;
  for (const auto line : text::lines(text::trim(text))) {
    if (text::trim(line).starts_with("```")) {
      if (block) result += "\n" + fence(*block) + "\n\n";
      block = block ? std::nullopt : std::optional<std::string>("");
    } else if (block) {
      block->append(line).append("\n");
    } else {
      result += line_with_code_spans(text::one_line(line)) + "\n";
    }
  }
  if (block) result += "\n" + fence(*block);
  return std::string(text::trim(result));
}

std::string code(std::string_view text) {
  std::string line(text);
  std::replace_if(
      line.begin(), line.end(), [](char c) { return c == '\n' || c == '\r'; }, ' ');
  const auto ticks = backticks_around(line, 1);
  const auto* pad = line.empty() || line.starts_with('`') || line.ends_with('`') ? " " : "";
  return ticks + pad + line + pad + ticks;
}

std::string fence(std::string_view text, std::string_view info) {
  const auto ticks = backticks_around(text, 3);
  const auto* last_break = text.empty() || text.ends_with('\n') ? "" : "\n";
  return ticks + std::string(info) + "\n" + std::string(text) + last_break + ticks;
}

std::string html(std::string_view text) {
  std::string result;
  for (const char c : text) {
    switch (c) {
      case '&':
        result += "&amp;";
        break;
      case '<':
        result += "&lt;";
        break;
      case '>':
        result += "&gt;";
        break;
      case '"':
        result += "&quot;";
        break;
      case '\'':
        result += "&#39;";
        break;
      default:
        result += c;
    }
  }
  return result;
}

}  // namespace cs::markdown
