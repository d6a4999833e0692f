#include "support/files.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace rig {
namespace fs = std::filesystem;

TempDir::TempDir() {
  std::string name = fs::canonical(fs::temp_directory_path()) / "countersign-test-XXXXXX";
  if (!mkdtemp(name.data())) throw std::runtime_error("Could not create " + name);
  path_ = name;
}

TempDir::~TempDir() {
  std::error_code ignored;
  if (!std::getenv("COUNTERSIGN_KEEP")) fs::remove_all(path_, ignored);
}

std::string read_file(const Path& path) {
  const std::ifstream in(path, std::ios::binary);
  if (!in) throw std::runtime_error("Could not read " + path.string());
  std::ostringstream content;
  content << in.rdbuf();
  return std::move(content).str();
}

void write_file(const Path& path, std::string_view content) {
  fs::create_directories(path.parent_path());
  std::ofstream out(path, std::ios::binary);
  if (!(out << content)) throw std::runtime_error("Could not write " + path.string());
}

void write_script(const Path& path, std::string_view content) {
  write_file(path, content);
  fs::permissions(path, fs::perms::owner_all);
}

Path binary() {
  if (const char* given = std::getenv("COUNTERSIGN_BINARY")) return fs::absolute(given);
  return fs::read_symlink("/proc/self/exe").parent_path() / "countersign";
}

Path source_tree() {
  if (const char* given = std::getenv("COUNTERSIGN_SOURCE")) return fs::absolute(given);
  for (Path folder = fs::read_symlink("/proc/self/exe"); folder.has_relative_path(); folder = folder.parent_path()) {
    if (fs::exists(folder / "tests/support")) return folder;
  }
  throw std::runtime_error("The build is outside the source tree. Set COUNTERSIGN_SOURCE.");
}

Path tools() {
  const char* given = std::getenv("COUNTERSIGN_TOOLS");
  return given ? fs::absolute(given) : source_tree() / ".deps/tools";
}

Path tool(const std::string& name) {
  const char* path = std::getenv("PATH");
  std::istringstream folders((tools() / "conda/bin").string() + ":" + (tools() / "npm/node_modules/.bin").string() +
                             ":" + (path ? path : ""));
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (fs::is_regular_file(Path(folder) / name)) return Path(folder) / name;
  }
  throw std::runtime_error(name + " is not installed. Run scripts/test, which installs it.");
}

int occurrences(std::string_view text, std::string_view part) {
  int count = 0;
  for (auto at = text.find(part); at != text.npos; at = text.find(part, at + part.size())) ++count;
  return count;
}

}  // namespace rig
