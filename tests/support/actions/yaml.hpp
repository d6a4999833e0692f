#pragma once

#include "support/process.hpp"

namespace rig {

// As much YAML as workflows use: block and one-line flow collections, quoted and block scalars, comments.
// actionlint and act read the same files with real parsers.
Json parse_yaml(const std::string& text);

}  // namespace rig
