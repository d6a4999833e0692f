// A commit's files in a folder, for programs that we do not trust, and what they did to it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sys/git/repository.hpp"

namespace cs::git {

// Fills `folder`, which must be new or empty, with the commit's bytes, unfiltered. Its .git holds that
// one commit, so `git diff` works, and has no remote, credential or hook, nor a path back to `from`.
void check_out(const Repository& from, const Sha& commit, const sys::Path& folder);

inline constexpr std::size_t max_changed_files = 2000;
inline constexpr std::size_t max_changed_bytes = 16 << 20;

// How `folder` differs from the commit, sorted by path. The folder's own .git is never read and no
// link is followed. New files that git would ignore are left out unless asked for; a new repository
// inside it comes as FileMode::submodule. Throws Error(conflict) past the limits above.
enum class Ignored { skip, include };
std::vector<FileEdit> changes_in(const Repository& trusted, const Sha& commit, const sys::Path& folder,
                                 Ignored ignored = Ignored::skip);

// The commits with their trees but not their history, to carry to a job that cannot fetch them.
std::string pack_commits(const Repository& from, const std::vector<Sha>& commits);
void unpack_commits(const Repository& into, std::string_view pack);

}  // namespace cs::git
