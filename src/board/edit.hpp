// The one way to change a board: locked, version-checked, validated and atomic.
// Fields that countersign does not know, and the order of all keys, stay as they were.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "board/read.hpp"
#include "codec/json.hpp"

namespace cs::board {

struct FieldChange {
  std::string key;
  std::optional<json::Value> value;  // nothing: remove the field
};

enum class Move { stay, add, archive };

struct Edit {
  std::string id;
  std::vector<FieldChange> changes;
  Move move = Move::stay;
};

struct EditOptions {
  std::string operation;  // shown to those who wait for the lock
  std::optional<std::string> expected_version;
  bool dry_run = false;
};

struct EditResult {
  tickets::Board board;  // as it is now, or would be
  std::string id;
  bool changed = false;
};

// `choose` sees the board as it is under the lock, may throw to refuse, and may be called again.
EditResult edit_board(const Location& location, const EditOptions& options,
                      const std::function<Edit(const tickets::Board&)>& choose);

}  // namespace cs::board
