// A linked worktree of the user's repository, as `git worktree add` makes it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sys/git/repository.hpp"

namespace cs::git {

class Worktree {
 public:
  // Nothing where the folder is missing or empty. Error(conflict) where it holds anything other than
  // a linked worktree of `repository` with `branch` checked out.
  static std::optional<Worktree> open(const Repository& repository, const sys::Path& folder, const std::string& branch);
  static bool is_of_another(const Repository& repository, const sys::Path& folder);
  // A branch that does not exist yet starts at `start`.
  static Worktree add(const Repository& repository, const sys::Path& folder, const std::string& branch,
                      const Sha& start);
  // With all that is in it, also where it was only half made or half removed. The branch stays.
  static void remove(const Repository& repository, const sys::Path& folder);

  const sys::Path& folder() const { return folder_; }
  Sha head() const;
  std::vector<std::string> uncommitted() const;  // as `git status` lists them

  // Removes the lock files of its index and its branch, which a killed process leaves behind.
  void drop_locks() const;
  // Both put the worktree back on its branch, at `commit`.
  void reset_keeping_files(const Sha& commit) const;
  void reset_discarding_files(const Sha& commit) const;  // ignored files stay

 private:
  Worktree(Repository linked, sys::Path folder, const std::string& branch);
  void move_branch(const Sha& commit) const;

  Repository linked_;
  sys::Path folder_;
  std::string ref_;
};

// The checkout that `repository` is, or is a linked worktree of.
sys::Path primary_checkout(const Repository& repository);

// No error where there is none.
void delete_branch(const Repository& repository, const std::string& branch);

}  // namespace cs::git
