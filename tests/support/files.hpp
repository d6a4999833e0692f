#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "support/sweep_size.hpp"

namespace rig {

using Path = std::filesystem::path;

// Removed with all that it holds, unless COUNTERSIGN_KEEP is set.
class TempDir {
 public:
  TempDir();
  ~TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;

  const Path& path() const { return path_; }
  Path operator/(const Path& name) const { return path_ / name; }

 private:
  Path path_;
};

std::string read_file(const Path& path);                        // throws if it is missing
void write_file(const Path& path, std::string_view content);    // creates its folders
void write_script(const Path& path, std::string_view content);  // and makes it executable

Path binary();       // COUNTERSIGN_BINARY, else next to the running executable
Path source_tree();  // COUNTERSIGN_SOURCE, else the first folder with tests/support above the executable
Path tools();        // COUNTERSIGN_TOOLS, else .deps/tools in the source tree
Path tool(const std::string& name);  // "act", "claude", "node": from tools(), else from PATH; throws if it is missing

inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }
int occurrences(std::string_view text, std::string_view part);

}  // namespace rig
