#include "codec/marker.hpp"

#include "core/text.hpp"

namespace cs {

std::string write_hidden(std::string_view tag, const json::Value& data) {
  auto line = fmt::format("<!-- countersign:{} ", tag);
  for (const char c : data.dump()) {
    if (c == '<' || c == '>' || c == '@') {
      line += fmt::format("\\u{:04x}", static_cast<int>(c));
    } else {
      line += c;
    }
  }
  return line + " -->";
}

std::optional<json::Document> read_hidden(std::string_view tag, std::string_view text) {
  const auto opening = fmt::format("<!-- countersign:{} ", tag);
  constexpr std::string_view closing = " -->";
  if (!text.starts_with(opening)) return std::nullopt;
  auto data = text::first_line(text).substr(opening.size());
  if (!data.ends_with(closing)) return std::nullopt;
  data.remove_suffix(closing.size());
  try {
    return json::Document(data, "a hidden marker");
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace cs
