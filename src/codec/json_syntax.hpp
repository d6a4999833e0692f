#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace cs::json {

// The line, column and cause. simdjson says that there is an error, but not where.
std::optional<std::string> locate_syntax_error(std::string_view text);

}  // namespace cs::json
