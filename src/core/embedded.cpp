#include "core/embedded.hpp"

#include "core/error.hpp"

namespace cs {

std::string_view embedded(std::string_view name) {
  for (const auto& file : embedded_files()) {
    if (file.name == name) return file.content;
  }
  fail(ErrorKind::conflict, "This build lacks its embedded file {}. Build it again.", name);
}

}  // namespace cs
