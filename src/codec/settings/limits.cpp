#include "codec/config.hpp"

namespace cs {

void read_limit_settings(const toml::Table& root, Config& config) {
  const auto budget = root.table("budget");
  budget.read("per_pr", config.budget.per_pr);
  budget.read("per_day", config.budget.per_day);
  budget.read("attempts_per_pr", config.budget.attempts_per_pr);
  budget.read("attempts_per_day", config.budget.attempts_per_day);

  const auto breaker = root.table("breaker");
  breaker.read("failures", config.breaker.failures, 1, 100);
  breaker.read_minutes("cooldown_minutes", config.breaker.cooldown);
  breaker.read("same_errors", config.breaker.same_errors, 1, 100);

  const auto merge = root.table("merge");
  merge.read("method", config.merge.method);
  merge.read_minutes("ci_wait_minutes", config.merge.ci_wait);
}

}  // namespace cs
