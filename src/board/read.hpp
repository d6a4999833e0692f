// Reads a board's files. One that exists but cannot be understood throws Error(invalid): it is
// never taken as absent, since an absent plan or setting lifts a gate.
#pragma once

#include <optional>
#include <string>

#include "core/tickets/ticket.hpp"
#include "sys/files.hpp"

namespace cs::board {

struct Location {
  sys::Path data;  // data.json
  sys::Path config;

  sys::Path folder() const { return data.parent_path(); }
  sys::Path archive() const { return folder() / "archive.json"; }
  sys::Path plan() const { return folder() / "plan.json"; }
  sys::Path specs() const { return folder() / "specs"; }
};

// The bytes of data.json and archive.json; nothing for a file that does not exist.
struct BoardText {
  std::optional<std::string> data;
  std::optional<std::string> archive;
  bool operator==(const BoardText&) const = default;
};

BoardText read_board_text(const Location& location);
tickets::Board parse_board(const Location& location, const BoardText& files);
bool is_blank(const std::optional<std::string>& file);

tickets::Board read_board(const Location& location);  // data.json must exist
tickets::Plan read_plan(const Location& location);
tickets::Project read_project(const Location& location);
std::string read_spec(const Location& location, const std::string& id);

}  // namespace cs::board
