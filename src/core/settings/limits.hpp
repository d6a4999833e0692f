#pragma once

#include "core/names.hpp"
#include "core/time.hpp"

namespace cs {

struct BudgetSettings {
  double per_pr = 20;
  double per_day = 50;
  int attempts_per_pr = 20;
  int attempts_per_day = 100;
};

struct BreakerSettings {
  int failures = 3;
  Seconds cooldown = std::chrono::minutes(30);
  int same_errors = 5;
};

enum class MergeMethod { squash, merge, rebase };
constexpr auto names(MergeMethod) { return std::to_array<std::string_view>({"squash", "merge", "rebase"}); }

struct MergeSettings {
  MergeMethod method = MergeMethod::squash;
  Seconds ci_wait = std::chrono::hours(6);
};

}  // namespace cs
