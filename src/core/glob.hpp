#pragma once

#include <span>
#include <string>
#include <string_view>

namespace cs {

// As in .gitignore: `*` and `?` stop at a slash, `**` does not, a pattern with no inner slash
// matches at any depth, and a pattern that matches a folder matches all that is in it.
bool glob_matches(std::string_view pattern, std::string_view path);
bool any_glob_matches(std::span<const std::string> patterns, std::string_view path);

// Whether it matches the path itself, and not only a folder above it. A folder's path ends in a slash.
bool glob_names(std::string_view pattern, std::string_view path);

}  // namespace cs
