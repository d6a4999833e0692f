// Data hidden in what we post: one line, an HTML comment that holds JSON.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "codec/json.hpp"

namespace cs {

// No text in `data` can end the comment or mention anyone.
std::string write_hidden(std::string_view tag, const json::Value& data);

// Nothing unless `text` starts with such a line, whole and with this tag.
std::optional<json::Document> read_hidden(std::string_view tag, std::string_view text);

}  // namespace cs
