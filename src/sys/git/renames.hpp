#pragma once

#include <vector>

#include "core/diff.hpp"
#include "sys/git/repository.hpp"

namespace cs::git {

// Joins each deleted file with the added file that shares at least half of its bytes, if any.
// The measure is git's and not libgit2's, so that the diff is the one that GitHub shows.
void pair_renames(const Repository& repository, std::vector<FileChange>& changes);

}  // namespace cs::git
