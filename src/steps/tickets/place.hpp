// Where the board, the checkout and a ticket's worktree are.
#pragma once

#include <optional>
#include <string>

#include "board/read.hpp"
#include "sys/git/repository.hpp"

namespace cs::steps::runner {

// As given, else the nearest board/ or maestro/board/ from here up to the top of the checkout.
// From a ticket's worktree it is the primary checkout's, since the worktree's copy is stale.
board::Location locate_board(const std::optional<std::string>& board, const std::optional<std::string>& config);

// The primary checkout of the current folder's repository.
struct Checkout {
  static Checkout here();

  sys::Path folder;
  git::Repository repository;

  sys::Path worktree_of(const std::string& id) const;
};

// "#42" is GitHub's issue 42; nothing for the id of a ticket on the board.
std::optional<int> issue_number(const std::string& id);
// The id in paths and refs, where "#42" is "issue-42".
std::string plain_id(const std::string& id);

}  // namespace cs::steps::runner
