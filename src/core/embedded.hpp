// Files built into the binary, named by their path below src/, or workflows/NAME.
#pragma once

#include <span>
#include <string_view>

namespace cs {

struct EmbeddedFile {
  std::string_view name;
  std::string_view content;
};

std::span<const EmbeddedFile> embedded_files();
std::string_view embedded(std::string_view name);
inline std::string_view version() { return embedded("version"); }

}  // namespace cs
