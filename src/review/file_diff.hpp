// One changed file as the reviewers will read it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/diff.hpp"

namespace cs::review {

inline constexpr std::size_t longest_changed_line = 32 << 10;

// The rest of the function around a hunk, as context lines.
struct Enclosure {
  std::string above;
  std::string below;
  int lines_above = 0;
  int lines_below = 0;
};

struct FileDiff {
  FileChange change;
  std::string remark;  // what the lines cannot show
  std::vector<Hunk> hunks;
  std::vector<Enclosure> enclosures;       // one for each hunk
  std::vector<std::string> changed_names;  // defined on or around the changed lines
  std::vector<std::string> called_names;   // on added lines
  // The head's lines that changed since the last review. Nothing: the whole file is new to it.
  std::optional<std::vector<LineRange>> fresh;
  std::string fresh_text;  // the lines added or removed since the last review
  bool carried = false;    // an earlier review of this same change stands in

  const Hunk* hunk_at(int line) const;
};

// `head` is the file's new content. Nothing where a changed line is too long to send.
std::optional<FileDiff> prepare_file(FileChange change, std::vector<Hunk> hunks, std::string_view head);

// `files` is sorted by path.
const FileDiff* find_file(const std::vector<FileDiff>& files, std::string_view path);

}  // namespace cs::review
