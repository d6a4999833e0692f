// Generated months of work, made through the product's own functions.
#pragma once

#include <random>

#include "bench.hpp"

namespace bench {

// Each pull request gives about five facts.
inline void generate_history(Bench& b, int days, int pulls_per_day) {
  const std::vector<std::string> titles = {"Round tax per line, not per order",
                                           "Retry failed webhook deliveries",
                                           "Show stock levels on the product page",
                                           "Expire abandoned carts",
                                           "Import customers from CSV",
                                           "Fix the coupon total with free shipping"};
  const std::vector<std::string> errors = {"TypeError: Cannot read properties of undefined (reading '{}')",
                                           "checkout.test.ts: expected the field {} to be set",
                                           "error TS2339: Property '{}' does not exist on type 'Order'"};
  const std::vector<std::string> fields = {"total", "coupon", "currency", "address", "items", "tax", "stock"};
  std::mt19937 random(11);
  const auto chance = [&](int percent) { return static_cast<int>(random() % 100) < percent; };
  const auto start = b.now - std::chrono::days(days);
  b.config.budget.per_day = 25 * pulls_per_day;
  b.config.budget.attempts_per_day = 20 * pulls_per_day;
  for (int n = 0; n < days * pulls_per_day; ++n) {
    if (chance(25)) continue;
    const auto& agent = chance(55) ? claude : codex;
    const int slips = agent == claude ? 22 : 48 - 28 * n / (days * pulls_per_day);
    b.now = start + Seconds(86400LL * n / pulls_per_day);
    b.pull = {.subject = {shop, n + 1},
              .title = titles[random() % titles.size()],
              .head_ref = "fix/1-" + agent.str(),
              .base_ref = "main",
              .created_at = b.now,
              .mergeability = Mergeability::clean};
    std::vector<Finding> findings;
    for (int round = 0; round < 3; ++round) {
      b.push();
      b.now += Seconds(600 + random() % 5000);
      b.attempt({.spent_usd = static_cast<double>(40 + random() % 160) / 100});
      const bool passes = !chance(slips);
      const auto error = fmt::format(fmt::runtime(errors[random() % errors.size()]), fields[random() % fields.size()]);
      b.build(passes, error, agent);
      for (auto& finding : findings) {
        if (!is_open(finding)) continue;
        finding.status = chance(agent == claude ? 30 : 12) ? FindingStatus::dismissed : FindingStatus::fixed;
      }
      if (round < 2 && chance(slips + 5)) {
        findings.push_back(blocker(std::to_string(round)));
        findings.back().raised_by = {agent == claude ? codex : claude};
      }
      if (b.review(findings).verdict == Verdict::approve && passes) break;
    }
    b.close(chance(94) ? PullState::merged : PullState::closed);
    b.observe();
    if (breaker_state(b.state, agent, b.now) == BreakerState::stopped) reset_breaker(b.state, agent, b.now);
    prune(b.state, b.now);
  }
  b.now = start + std::chrono::days(days);
}

}  // namespace bench
