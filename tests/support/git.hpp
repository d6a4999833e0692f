// Repositories for tests, made with the git program so that they owe nothing to the product.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "support/process.hpp"

namespace rig {

using Files = std::map<std::string, std::optional<std::string>>;  // by path; std::nullopt deletes

// Ignores the machine's git configuration, and commits as "maintainer".
Result try_git(const Path& folder, const Args& args, const std::string& input = "", const Env& env = {});
std::string git(const Path& folder, const Args& args, const std::string& input = "");  // stdout, less the last newline

// The content of `path` at `revision`, in a checkout or a bare repository.
std::optional<std::string> file_at(const Path& repository, const std::string& revision, const std::string& path);

// Commits on `branch` with no working tree. A new branch starts at `from`, or with no parent.
std::string commit_to(const Path& repository, const std::string& branch, const Files& files, const std::string& message,
                      const std::string& from = "", const std::string& author = "maintainer");

// state.json on the state branch of a checkout or a bare repository; null while there is none.
Json read_state(const Path& repository);
void write_state(const Path& repository, const std::string& text);
void edit_state(const Path& repository, const std::function<void(Json&)>& edit);

// A repository with a working tree.
struct Checkout {
  Path path;

  static Checkout init(const Path& path, const Files& files = {{"README.md", "# Shop\n"}});  // one commit on main
  static Checkout clone(const std::string& from, const Path& path, const Args& options = {});

  std::string git(const Args& args) const { return rig::git(path, args); }
  void write(const Files& files) const;
  std::string commit(const Files& files,
                     const std::string& message = "Change the code") const;  // and all else; its SHA
  void branch(const std::string& name) const { git({"checkout", "-q", "-b", name}); }
  std::string head() const { return git({"rev-parse", "HEAD"}); }
};

}  // namespace rig
