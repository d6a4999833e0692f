// The parts of a path in a git tree. The views point into `path`.
#pragma once

#include <string_view>

namespace cs::review {

inline std::string_view file_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

// With its final slash; empty at the root.
inline std::string_view folder_of(std::string_view path) { return path.substr(0, path.rfind('/') + 1); }

inline std::string_view extension_of(std::string_view path) {
  const std::string_view name = file_name(path);
  const std::size_t dot = name.rfind('.');
  return dot == std::string_view::npos ? std::string_view() : name.substr(dot + 1);
}

}  // namespace cs::review
