#include "codec/workflow_file.hpp"

#include <algorithm>
#include <cctype>

#include "core/text.hpp"

namespace cs {
namespace {

// What follows "KEY:" at the left margin, and the lines that belong to it.
std::vector<std::string_view> top_level_entry(std::string_view yaml, std::string_view key) {
  std::vector<std::string_view> entry;
  for (const auto line : text::lines(text::without_bom(yaml))) {
    if (text::trim(line).empty() || text::trim(line).starts_with('#')) continue;
    if (!entry.empty()) {
      if (!text::contains(" \t-]}", line.substr(0, 1))) break;
      entry.push_back(text::trim(line));
      continue;
    }
    const auto colon = line.find(':');
    if (colon == std::string_view::npos || line.starts_with(' ')) continue;
    auto name = text::trim(line.substr(0, colon));
    if (name.size() > 2 && (name[0] == '"' || name[0] == '\'')) name = name.substr(1, name.size() - 2);
    if (name == key) entry.push_back(text::trim(line.substr(colon + 1)));
  }
  return entry;
}

std::string_view without_yaml_comment(std::string_view line) {
  return line.starts_with('#') ? "" : text::trim(line.substr(0, std::min(line.find(" #"), line.find("\t#"))));
}

std::string quoted_scalar(std::string_view words) {
  const char quote = words[0];
  std::string value;
  for (std::size_t i = 1; i < words.size(); ++i) {
    const bool escaped = quote == '"' ? words[i] == '\\' : words.substr(i).starts_with("''");
    if (!escaped && words[i] == quote) break;
    if (escaped && ++i == words.size()) break;
    value += words[i];
  }
  return value;
}

std::string scalar_of(std::vector<std::string_view> entry) {
  if (entry.empty()) return "";
  const bool block = entry[0].starts_with('>') || entry[0].starts_with('|');
  if (block || without_yaml_comment(entry[0]).empty()) entry.erase(entry.begin());
  auto joined = text::join(std::vector<std::string>(entry.begin(), entry.end()), " ");
  if (block) return joined;
  return joined.starts_with('"') || joined.starts_with('\'') ? quoted_scalar(joined)
                                                             : std::string(without_yaml_comment(joined));
}

bool triggers_as_ci(const std::vector<std::string_view>& entry) {
  std::vector<std::string> words(1);
  for (const auto line : entry) {
    for (const unsigned char c : std::string(without_yaml_comment(line)) + " ") {
      if (std::isalnum(c) != 0 || c == '_') {
        words.back() += static_cast<char>(c);
      } else if (!words.back().empty()) {
        words.emplace_back();
      }
    }
  }
  const auto has = [&](std::string_view word) { return std::ranges::find(words, word) != words.end(); };
  const bool only_tags = has("tags") && !has("branches");
  return has("pull_request") || has("pull_request_target") || (has("push") && !only_tags);
}

}  // namespace

WorkflowOutline outline_workflow(std::string_view yaml) {
  return {scalar_of(top_level_entry(yaml, "name")), triggers_as_ci(top_level_entry(yaml, "on"))};
}

std::string workflow_name_list(const std::vector<std::string>& names) {
  std::vector<std::string> entries;
  for (const auto& name : names) {
    std::string entry = "'";
    for (const char c : text::one_line(name)) {
      if (text::contains("\\*?+[]!", std::string_view(&c, 1))) entry += '\\';
      entry.append(c == '\'' ? 2 : 1, c);
    }
    entries.push_back(entry + "'");
  }
  return "[" + text::join(entries, ", ") + "]";
}

}  // namespace cs
