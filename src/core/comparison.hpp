// Sets the two pull requests of a dual-review issue side by side, and picks one.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/decide.hpp"

namespace cs {

constexpr auto names(Ci) {
  return std::to_array<std::string_view>({"absent", "pending", "awaiting-approval", "cancelled", "failed", "passed"});
}

struct ChangeSize {
  int files = 0;
  int added = 0;
  int removed = 0;
};

struct Contender {
  AgentName agent;
  int pull = 0;  // 0: it has none
  Sha head;
  PullState state = PullState::open;
  Phase phase = Phase::working;
  Ci ci = Ci::absent;
  Verdict verdict = Verdict::incomplete;
  int blockers = 0;
  int warnings = 0;
  int rework_rounds = 0;
  ChangeSize size;
  double cost_usd = 0;
};

struct Comparison {
  int issue = 0;
  std::array<Contender, 2> sides;
  int winner = 0;  // a pull request; 0 while one is still moving, or where neither is fit to merge
  std::vector<std::string> reasons;
};

// Whether it stays as it is until a person acts.
bool has_come_to_rest(Phase phase);

// Being fit to merge decides first; then fewer warnings, a clearly smaller change, fewer rounds and a lower cost.
Comparison compare(int issue, const std::array<Contender, 2>& sides);

}  // namespace cs
