// Diffs read from git objects alone: no attribute, driver or configuration can change them.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "core/diff.hpp"
#include "sys/git/repository.hpp"

namespace cs::git {

// Sorted by path, with renames paired as git pairs them. Nothing where more than `limit` paths differ.
std::optional<std::vector<FileChange>> changed_files(const Repository& repository, const Sha& before, const Sha& after,
                                                     std::size_t limit);

// With three lines of context. Any bytes count as text.
std::vector<Hunk> diff_text(std::string_view before, std::string_view after);

}  // namespace cs::git
