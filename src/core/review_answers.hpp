// What a reviewer says in each round, before any of it is checked.
#pragma once

#include <string>
#include <vector>

#include "core/review.hpp"

namespace cs {

struct ReportedFinding {
  Finding finding;
  std::string quote;
};

// On a finding that was open after the last review.
struct Recheck {
  std::string id;
  bool fixed = false;
  std::string reason;
};

struct Reading {
  std::vector<ReportedFinding> findings;
  std::vector<Recheck> rechecks;
};

// Round 2 confirms or rejects; round 3 keeps, downgrades or withdraws.
enum class Stance { confirm, reject, keep, downgrade, withdraw };
constexpr auto names(Stance) {
  return std::to_array<std::string_view>({"confirm", "reject", "keep", "downgrade", "withdraw"});
}

struct Statement {
  int number = 0;  // of the finding in the question, from 1
  Stance stance = Stance::confirm;
  std::string argument;
};

}  // namespace cs
