#include "board/typed_file.hpp"

#include <nlohmann/json.hpp>

#include "core/text.hpp"

namespace cs::board {
namespace {

// simdjson says that there is an error, but not where. This keeps no values, so any size or depth is safe.
void fail_at_syntax_error(const std::string& content, const sys::Path& path) {
  try {
    const auto nothing = nlohmann::json::parse(content, [](int, auto, auto&) { return false; });
  } catch (const nlohmann::json::parse_error& error) {
    const std::string_view message = error.what();
    fail(ErrorKind::invalid, "{} is not valid JSON:{}", path.string(),
         text::clip(message.substr(message.find(']') + 1), 300));
  } catch (const nlohmann::json::out_of_range&) {
    // A number that is too large, which the first message names.
  }
}

}  // namespace

json::Document parse_typed_file(const std::string& content, const sys::Path& path) {
  try {
    json::Document document(content, path.string(), ErrorKind::invalid);
    if (!document.root().is_object()) document.root().fail_expected("an object");
    return document;
  } catch (const Error&) {
    fail_at_syntax_error(content, path);
    throw;
  }
}

}  // namespace cs::board
