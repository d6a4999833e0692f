#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace cs::sys {

using Path = std::filesystem::path;

inline constexpr std::size_t default_file_limit = 64 << 20;

// Both throw Error(invalid) for a file that is unreadable or larger than `limit`.
std::string read_file(const Path& path, std::size_t limit = default_file_limit);
std::optional<std::string> read_file_if_exists(const Path& path, std::size_t limit = default_file_limit);

// Creates the folders, and replaces the file by rename so that no reader sees half of it.
// A link is followed, and the permissions stay.
void write_file(const Path& path, std::string_view content);
void append_file(const Path& path, std::string_view content);

// A private folder under RUNNER_TEMP or the system's, removed with all that is in it.
class TempDir {
 public:
  TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir();
  const Path& path() const { return path_; }

 private:
  Path path_;
};

}  // namespace cs::sys
