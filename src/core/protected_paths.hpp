// The files that steer CI, countersign or an agent. No agent may change its own rules.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace cs {

// `also` holds globs. Letter case is ignored, as it is by the file systems of macOS and Windows.
bool is_protected(std::string_view path, std::span<const std::string> also);

// Whether every git client would write this path inside the tree, and outside .git.
bool is_safe_path(std::string_view path);

}  // namespace cs
