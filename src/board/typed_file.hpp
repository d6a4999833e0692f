#pragma once

#include <string>

#include "codec/json.hpp"
#include "sys/files.hpp"

namespace cs::board {

// A JSON object that a person may have edited. Error(invalid) gives the line of a syntax error.
json::Document parse_typed_file(const std::string& content, const sys::Path& path);

}  // namespace cs::board
