// An agent's pull request, a state and a clock, for tests of the pure centre.
#pragma once

#include <catch2/catch_test_macros.hpp>

#include "core/breaker.hpp"
#include "core/facts.hpp"
#include "core/leases.hpp"
#include "core/text.hpp"

namespace bench {

using namespace cs;
using namespace std::chrono_literals;

inline const AgentName claude("claude");
inline const AgentName codex("codex");
inline const RepoName shop("acme/shop");
inline const Time noon = std::chrono::sys_days(std::chrono::year(2026) / 3 / 10) + 12h;

inline Sha sha(int number) { return Sha(fmt::format("{:07x}{:033x}", number, 0)); }

inline Finding blocker(const std::string& id, FindingStatus status = FindingStatus::standing) {
  return {.id = id, .severity = Severity::blocker, .status = status, .raised_by = {codex}};
}

struct Bench {
  Config config;
  Policy policy{config, "policy", true};
  State state;
  Time now = noon;
  Pull pull{.subject = {shop, 7},
            .title = "Add up the cart",
            .head_ref = "fix/3-claude",
            .base_ref = "main",
            .head = sha(1),
            .created_at = noon,
            .mergeability = Mergeability::clean};
  int ids = 0;

  Decision decision() const { return decide(pull, state, policy, now); }
  Phase phase() const { return decision().phase; }
  bool says(std::string_view words) const { return text::contains(decision().reason, words); }
  SubjectRecord& record() { return touch(state, pull.subject, now); }

  Review& post(const Review& review) {
    pull.receipts.push_back({.review = review, .review_id = ++ids, .posted_at = now += 1s});
    return pull.receipts.back().review;
  }
  Review& review(const std::vector<Finding>& findings = {}) {
    return post({.verdict = verdict_of(findings),
                 .head = pull.head,
                 .base_ref = pull.base_ref,
                 .policy = policy.review_hash,
                 .authors = authors_of(pull, state, config),
                 .reviewers = {{claude}, {codex}},
                 .findings = findings});
  }
  void ci(std::initializer_list<CheckResult> results) {
    pull.checks.clear();
    for (const auto result : results) {
      pull.checks.push_back(
          {.name = fmt::format("job-{}", pull.checks.size() + 1), .result = result, .finished_at = now});
    }
  }
  void make_ready() {
    review();
    ci({CheckResult::passed});
    pull.merge_label_by = "maintainer";
  }
  void push() {
    pull.head = sha(100 + ++ids);
    pull.checks.clear();
  }
  Command& say(CommandKind kind, const std::string& head = "") {
    pull.commands.push_back({std::to_string(++ids), kind, "maintainer", now += 1s, head});
    return pull.commands.back();
  }

  ClaimResult take(LeaseKind kind = LeaseKind::review, double estimate = 1, double limit = 5) {
    auto wanted = claim_for(pull, state, kind);
    wanted.id = std::to_string(++ids);
    if (kind != LeaseKind::review) wanted.agent = claude;
    wanted.estimate_usd = estimate;
    wanted.limit_usd = limit;
    return claim(state, wanted, config.budget, now);
  }
  void attempt(const Settlement& settlement, LeaseKind kind = LeaseKind::review) {
    const auto taken = take(kind);
    INFO(taken.refusal.reason);
    REQUIRE(taken.lease);
    REQUIRE(settle(state, pull.subject, taken.lease->id, settlement, now += 1s));
  }
  BuildEffect build(bool passed, const std::string& error = "", const AgentName& agent = claude) {
    return record_build(state, {std::to_string(++ids), agent, shop, passed, error}, config.breaker, now);
  }
  void observe() {
    if (const auto fact = new_build(pull, state, config)) record_build(state, *fact, config.breaker, now);
    record_pull(state, pull, decision(), policy, now);
  }
  void close(PullState how) {
    pull.state = how;
    pull.closed_at = now;
  }
};

}  // namespace bench
