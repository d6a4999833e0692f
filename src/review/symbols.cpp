#include "review/symbols.hpp"

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "review/paths.hpp"
#include "review/words.hpp"

namespace cs::review {
namespace {

constexpr std::string_view defining_words =
    "def defp fn fun func function sub class struct enum interface trait type module record protocol define";
constexpr std::string_view binding_words = "const let var val";
constexpr std::string_view statement_words =
    "if elif else for foreach while do switch case catch except with return new delete throw raise await yield assert "
    "not and or in match when using import from sizeof defer go";

constexpr auto identifier_bytes = [] {
  std::array<bool, 256> table{};
  for (int c = 0; c < 128; ++c) {
    table[c] = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
  }
  return table;
}();

constexpr bool is_identifier_byte(char c) { return identifier_bytes[static_cast<unsigned char>(c)]; }

// The name in `int name(...) {` or `name(...) {`.
std::string_view name_before_parameters(std::string_view line, bool at_top_level) {
  const std::size_t open = line.find('(');
  if (open == std::string_view::npos || (line.ends_with(';') && !at_top_level)) return {};
  std::string_view front = line.substr(0, open);
  if (front.find_first_of("=.\"'!{}|+") != std::string_view::npos || text::contains(front, "->") ||
      text::contains(front, ": ") || text::contains(front, "<<")) {
    return {};
  }
  const bool has_type = text::contains(text::trim(front), " ");
  const bool opens_body = line.ends_with('{') && line.find_first_of("\"'") == std::string_view::npos &&
                          !text::contains(line, "=>") && !text::contains(line, "function");
  std::string_view name;
  for (auto word = take_identifier(front); !word.empty(); word = take_identifier(front)) name = word;
  return has_type || opens_body ? name : std::string_view();
}

}  // namespace

std::string_view language_family(std::string_view path) {
  static constexpr std::array<std::string_view, 15> families = {"c h cc cpp cxx hh hpp hxx m mm",
                                                                "js jsx mjs cjs ts tsx mts vue svelte",
                                                                "py pyi",
                                                                "java kt kts scala groovy",
                                                                "rb rake",
                                                                "go",
                                                                "rs",
                                                                "cs",
                                                                "php",
                                                                "swift",
                                                                "dart",
                                                                "ex exs",
                                                                "lua",
                                                                "sh bash",
                                                                "zig"};
  const std::string_view extension = extension_of(path);
  for (const std::string_view family : families) {
    if (is_listed(extension, family)) return family;
  }
  return {};
}

std::string_view take_identifier(std::string_view& text) {
  std::size_t start = 0;
  while (start < text.size() && !is_identifier_byte(text[start])) ++start;
  std::size_t end = start;
  while (end < text.size() && is_identifier_byte(text[end])) ++end;
  const std::string_view word = text.substr(start, end - start);
  text.remove_prefix(end);
  return word;
}

std::string_view defined_name(std::string_view line) {
  const bool at_top_level = indent_of(line) == 0;
  line = text::trim(line.substr(0, 300));
  if (line.empty() || !(is_identifier_byte(line.front()) || line.starts_with("#define"))) return {};

  std::string_view rest = line;
  for (int position = 0; position < 5; ++position) {
    const std::string_view word = take_identifier(rest);
    if (position == 0 && rest.starts_with(" = ")) return at_top_level ? word : std::string_view();
    if (rest.starts_with("(crate)")) rest.remove_prefix(7);
    if (is_listed(word, statement_words)) return {};
    if (rest.size() < 2 || rest.front() != ' ') break;
    if (word == "func" && rest[1] == '(') rest.remove_prefix(std::min(rest.find(')'), rest.size()));  // a receiver
    if (rest.size() > 1 && (rest[0] == ')' || is_identifier_byte(rest[1])) && is_listed(word, defining_words)) {
      const std::string_view name = take_identifier(rest);
      return name == "class" || name == "self" ? take_identifier(rest) : name;
    }
    if (at_top_level && is_listed(word, binding_words)) {
      std::string_view after = rest;
      const std::string_view name = take_identifier(after);
      if (after.starts_with(" =") || after.starts_with(": ")) return name;
    }
    if (rest.size() < 2 || !is_identifier_byte(rest[1])) break;
  }
  return name_before_parameters(line, at_top_level);
}

std::vector<std::string_view> called_names(std::string_view line) {
  std::vector<std::string_view> names;
  while (!line.empty()) {
    const std::string_view word = take_identifier(line);
    if (line.starts_with('(') && !is_listed(word, statement_words)) names.push_back(word);
  }
  return names;
}

std::size_t indent_of(std::string_view line) { return line.find_first_not_of(" \t\r"); }

std::size_t definition_end(std::span<const std::string_view> lines, std::size_t start, std::size_t limit) {
  const std::size_t indent = indent_of(lines[start]);
  std::size_t end = start + 1;
  for (std::size_t i = end; i < std::min(limit, lines.size()); ++i) {
    const std::string_view line = text::trim(lines[i]);
    if (line.empty()) continue;
    const bool inside = indent_of(lines[i]) > indent || line == "{" || line.starts_with(')') || line.starts_with('#');
    if (!inside) return line.starts_with('}') || line == "end" ? i + 1 : end;
    end = i + 1;
  }
  return end;
}

}  // namespace cs::review
