#include "codec/spoken_lines.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "core/text.hpp"

namespace cs {
namespace {

std::size_t run_length(std::string_view text, std::size_t at) {
  return std::min(text.find_first_not_of(text[at], at), text.size()) - at;
}

bool is_indented_code(std::string_view line) {
  const auto start = std::min(line.find_first_not_of(" \t"), line.size());
  return start >= 4 || line.substr(0, start).find('\t') != std::string_view::npos;
}

// The fence that a line opens, also as the first thing in a list item.
std::string_view opened_fence(std::string_view line) {
  const auto start = line.find_first_not_of(" \t-*+.)0123456789");
  if (start == std::string_view::npos || (line[start] != '`' && line[start] != '~')) return {};
  const auto length = run_length(line, start);
  const bool is_span = line[start] == '`' && line.find('`', start + length) != std::string_view::npos;
  return length >= 3 && !is_span ? line.substr(start, length) : std::string_view();
}

bool closes_fence(std::string_view line, std::string_view fence) {
  const auto marks = text::trim(line);
  return marks.starts_with(fence) && run_length(marks, 0) == marks.size() && !is_indented_code(line);
}

// Where the code span that opens at `at` ends; just past its backticks if the paragraph never closes it.
std::size_t end_of_span(std::string_view text, std::size_t at) {
  const auto length = run_length(text, at);
  for (auto next = at + length; next < text.size();) {
    next = text.find_first_of("`\n", next);
    if (next == std::string_view::npos) break;
    if (text[next] == '\n') {
      const auto line = text::first_line(text.substr(++next));
      if (text::trim(line).empty() || !opened_fence(line).empty()) break;
      continue;
    }
    const auto closing = run_length(text, next);
    next += closing;
    if (closing == length) return next;
  }
  return at + length;
}

// Where the unspoken inline text that starts at `at` ends; `at` itself where none starts there.
std::size_t end_of_inline(std::string_view lowered, std::size_t at) {
  if (lowered[at] == '`') return end_of_span(lowered, at);
  constexpr std::array<std::array<std::string_view, 2>, 6> pairs{{{"<!--", "-->"},
                                                                  {"<pre", "</pre>"},
                                                                  {"<code", "</code>"},
                                                                  {"<blockquote", "</blockquote>"},
                                                                  {"<del>", "</del>"},
                                                                  {"~~", "~~"}}};
  for (const auto& pair : pairs) {
    if (!lowered.substr(at).starts_with(pair[0])) continue;
    const auto after = lowered.substr(at + pair[0].size(), 1);
    if (std::isalpha(pair[0].back()) != 0 && after != ">" && after != " ") continue;  // as in <codec>
    const auto end = lowered.find(pair[1], at + pair[0].size());
    if (end != std::string_view::npos) return end + pair[1].size();
    return pair[0] == "~~" ? at : lowered.size();
  }
  return at;
}

}  // namespace

std::vector<SpokenLine> spoken_lines(std::string_view markdown) {
  const auto lowered = text::lower(markdown);
  std::vector<SpokenLine> result;
  std::string_view fence;
  std::size_t hidden_until = 0;
  for (const auto raw : text::lines(markdown)) {
    auto& spoken = result.emplace_back(SpokenLine{raw, std::string(raw.size(), unspoken)}).spoken;
    const auto start = static_cast<std::size_t>(raw.data() - markdown.data());
    if (!fence.empty()) {
      if (closes_fence(raw, fence)) fence = {};
      continue;
    }
    if (start >= hidden_until) {
      if (is_indented_code(raw) || text::trim(raw).starts_with('>')) continue;
      fence = opened_fence(raw);
      if (!fence.empty()) continue;
    }
    for (std::size_t i = 0; i < raw.size(); ++i) {
      if (start + i >= hidden_until) hidden_until = end_of_inline(lowered, start + i);
      if (start + i >= hidden_until) spoken[i] = raw[i];
    }
  }
  return result;
}

}  // namespace cs
