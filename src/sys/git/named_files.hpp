#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sys/git/repository.hpp"

namespace cs::git {

// The paths of the files with one of `names` in these folders, outer folders first. Each folder
// ends in a slash, and its parents are in the set too. Unlike a look-up by path for each, this
// reads no tree twice.
std::vector<std::string> named_files(const Repository& repository, const Sha& commit,
                                     const std::set<std::string_view>& folders, std::span<const char* const> names);

}  // namespace cs::git
