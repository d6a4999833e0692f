#include "review/file_diff.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "review/quoting.hpp"
#include "review/symbols.hpp"

namespace cs::review {
namespace {

constexpr int most_lines_above = 60;
constexpr int most_lines_below = 30;
constexpr std::size_t most_names_per_file = 16;

bool make_sendable(Hunk& hunk) {
  std::string sendable;
  sendable.reserve(hunk.text.size());
  for (const std::string_view line : text::split(hunk.text, '\n')) {
    if (line.empty()) continue;
    if (line.size() <= longest_changed_line) {
      append_visible(sendable, line);
    } else if (line.starts_with(' ')) {
      append_visible(sendable, text::clip(line, 200));
    } else {
      return false;
    }
    sendable += '\n';
  }
  hunk.text = std::move(sendable);
  return true;
}

void remember_name(std::vector<std::string>& names, std::string_view name) {
  if (name.size() < 3 || names.size() == most_names_per_file) return;
  if (std::find(names.begin(), names.end(), name) == names.end()) names.emplace_back(name);
}

struct FirstChange {
  int index = 0;  // among the head's lines
  std::size_t indent = std::string_view::npos;
};

FirstChange collect_names(const Hunk& hunk, FileDiff& file) {
  std::optional<FirstChange> first;
  int index = hunk.after.first - 1;
  for (const std::string_view line : text::lines(hunk.text)) {
    if (line.starts_with('+') || line.starts_with('-')) {
      const std::string_view code = line.substr(1);
      if (!first || first->indent == std::string_view::npos) first = {index, indent_of(code)};
      if (file.changed_names.size() < most_names_per_file) remember_name(file.changed_names, defined_name(code));
      if (line.starts_with('+') && file.called_names.size() < most_names_per_file) {
        for (const std::string_view name : called_names(code)) remember_name(file.called_names, name);
      }
    }
    if (line.starts_with('+') || line.starts_with(' ')) ++index;
  }
  return first.value_or(FirstChange{});
}

std::optional<int> enclosing_definition(const std::vector<std::string_view>& lines, FirstChange change) {
  for (int i = change.index - 1; i >= std::max(0, change.index - most_lines_above) && change.indent > 0; --i) {
    const std::size_t indent = indent_of(lines[i]);
    if (indent >= change.indent) continue;
    if (!defined_name(lines[i]).empty()) return i;
    // A lone brace, or the end of a parameter list, belongs to a line further up.
    if (lines[i][indent] != '{' && lines[i][indent] != ')') change.indent = indent;
  }
  return std::nullopt;
}

std::string as_context(const std::vector<std::string_view>& lines, int begin, int end) {
  std::string out;
  for (int i = begin; i < end; ++i) {
    append_visible(out += ' ', text::clip(lines[i], 200));
    out += '\n';
  }
  return out;
}

void add_enclosures(FileDiff& file, std::string_view head) {
  const auto lines = text::lines(head);
  int shown = 0;  // no line is shown twice
  for (std::size_t i = 0; i < file.hunks.size(); ++i) {
    const int begin = file.hunks[i].after.first - 1;
    const int end = file.hunks[i].after.end() - 1;
    if (const auto start = enclosing_definition(lines, collect_names(file.hunks[i], file))) {
      remember_name(file.changed_names, defined_name(lines[*start]));
      const int next = i + 1 < file.hunks.size() ? file.hunks[i + 1].after.first - 1 : static_cast<int>(lines.size());
      const int from = std::min(begin, std::max(shown, *start));
      const int to =
          std::max(end, static_cast<int>(definition_end(lines, *start, std::min(next, end + most_lines_below))));
      file.enclosures[i] = {as_context(lines, from, begin), as_context(lines, end, to), begin - from, to - end};
    }
    shown = end + file.enclosures[i].lines_below;
  }
}

}  // namespace

const Hunk* FileDiff::hunk_at(int line) const {
  const auto found = std::find_if(hunks.begin(), hunks.end(), [&](const Hunk& hunk) { return hunk.after.holds(line); });
  return found == hunks.end() ? nullptr : &*found;
}

std::optional<FileDiff> prepare_file(FileChange change, std::vector<Hunk> hunks, std::string_view head) {
  if (!std::all_of(hunks.begin(), hunks.end(), make_sendable)) return std::nullopt;
  FileDiff file{.change = std::move(change), .hunks = std::move(hunks)};
  file.enclosures.resize(file.hunks.size());
  if (!language_family(file.change.path()).empty()) add_enclosures(file, head);
  return file;
}

const FileDiff* find_file(const std::vector<FileDiff>& files, std::string_view path) {
  const auto found =
      std::partition_point(files.begin(), files.end(), [&](const FileDiff& file) { return file.change.path() < path; });
  return found != files.end() && found->change.path() == path ? &*found : nullptr;
}

}  // namespace cs::review
