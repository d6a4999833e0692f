#include "board/typed_file.hpp"

namespace cs::board {

json::Document parse_typed_file(const std::string& content, const sys::Path& path) {
  json::Document document(content, path.string(), ErrorKind::invalid);
  if (!document.root().is_object()) document.root().fail_expected("an object");
  return document;
}

}  // namespace cs::board
