#pragma once

#include "core/names.hpp"

namespace cs {

enum class Phase {
  done,
  ignored,
  unknown,
  working,
  needs_person,
  paused,
  review,
  waiting,
  rework,
  approved,
  blocked,
  merge
};
constexpr auto names(Phase) {
  return std::to_array<std::string_view>({"done", "ignored", "unknown", "working", "needs-person", "paused", "review",
                                          "waiting", "rework", "approved", "blocked", "merge"});
}

// Nothing moves in these phases until somebody acts.
constexpr bool waits_on_person(Phase phase) {
  return phase == Phase::needs_person || phase == Phase::paused || phase == Phase::approved || phase == Phase::blocked;
}

}  // namespace cs
