// The difference between two trees.
#pragma once

#include <cstdint>
#include <string>

#include "core/ids.hpp"

namespace cs {

struct FileVersion {
  std::string path;  // empty where the file does not exist on this side
  Sha blob;          // for a submodule, its commit
  std::uint32_t mode = 0;

  bool exists() const { return !path.empty(); }
  bool is_link() const { return mode == 0120000; }
  bool is_submodule() const { return mode == 0160000; }
  bool operator==(const FileVersion&) const = default;
};

// Two changes are equal only if every byte of both sides is.
struct FileChange {
  FileVersion before;
  FileVersion after;

  const std::string& path() const { return after.exists() ? after.path : before.path; }
  bool operator==(const FileChange&) const = default;
};

struct LineRange {
  int first = 1;
  int count = 0;

  int end() const { return first + count; }
  bool holds(int line) const { return line >= first && line < end(); }
};

struct Hunk {
  LineRange before;  // an empty range starts at the line that follows it
  LineRange after;
  std::string text;  // unified diff lines, each ended by a newline
};

}  // namespace cs
