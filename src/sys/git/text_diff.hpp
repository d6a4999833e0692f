#pragma once

#include <string>
#include <string_view>

namespace cs::git {

// As `git diff` would print it for a file at `path`; empty where the two are the same.
std::string unified_diff(const std::string& path, std::string_view before, std::string_view after);

}  // namespace cs::git
