#pragma once

#include <string>

#include "cli/command.hpp"

namespace cs::cli {

// The commands whose names start with `prefix`.
std::string overview(const CommandTable& table, std::string_view prefix);
std::string help(const CommandSpec& command);

}  // namespace cs::cli
