// What a person's own checkout holds beyond HEAD. Neither its index nor a ref is ever changed.
#pragma once

#include <string>
#include <vector>

#include "sys/git/repository.hpp"

namespace cs::git {

struct Uncommitted {
  Sha head;
  std::vector<std::string> paths;      // edited, added or deleted
  std::vector<std::string> untracked;  // and not ignored
  std::string stamp;                   // changes when any of these is saved
  Time saved_at;                       // of the newest
};
// Looks only at the files' sizes and times where the index allows it, so it is cheap to repeat.
Uncommitted uncommitted(const Repository& checkout);

// A commit on top of HEAD with the tracked files as they are now; HEAD itself where none differs.
// The same content gives the same commit. Untracked files stay out, as do edits to files that
// git passes through a filter program: either may hold a secret.
Sha snapshot(const Repository& checkout, const Sha& head);

sys::Path own_git_dir(const Repository& checkout);  // each linked worktree has its own

}  // namespace cs::git
