// What the commands that work on a ticket board share.
#pragma once

#include "cli/command.hpp"
#include "steps/tickets/place.hpp"

namespace cs::cli {

inline std::vector<Option> with_board_options(std::vector<Option> options) {
  options.push_back({"board", "PATH", "The board's folder or its data.json (default: the nearest board/)"});
  options.push_back({"config", "FILE", "The project's config.json (default: one folder above the board)"});
  return options;
}

inline board::Location board_location(const Arguments& arguments) {
  return steps::runner::locate_board(arguments.text("board"), arguments.text("config"));
}

// One line of a ticket's details; none for an empty value.
inline std::string labelled_row(std::string_view label, std::string_view value) {
  return value.empty() ? "" : fmt::format("  {:<12}{}\n", label, value);
}

inline json::Value role_json(const tickets::Role& role) {
  return role.runtime.empty() ? json::Value() : json::object({{"runtime", role.runtime}, {"model", role.model}});
}

}  // namespace cs::cli
