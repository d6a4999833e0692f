#include "bench.hpp"
#include "core/wakes.hpp"

namespace bench {

TEST_CASE_METHOD(Bench, "a lease admits one holder and charges before the work") {
  const auto first = take();
  REQUIRE(first.lease);
  CHECK(totals_on(state, now).spent_usd == 5);
  CHECK(phase() == Phase::working);
  CHECK(take().refusal.phase == Phase::working);

  CHECK(settle(state, pull.subject, first.lease->id, {.spent_usd = 0.5}, now));
  CHECK_FALSE(settle(state, pull.subject, first.lease->id, {.spent_usd = 0.5}, now));
  CHECK(record().spent_usd == 0.5);
  CHECK(totals_on(state, now).spent_usd == 0.5);
  CHECK(totals_on(state, now).attempts == 1);
}

TEST_CASE_METHOD(Bench, "a dead job's reservation stays spent, and its work is tried again at once") {
  const auto id = take().lease.value().id;
  SECTION("freed") { CHECK(free_lease(state, pull.subject, id)); }
  SECTION("expired") { now += 1h; }
  CHECK(held_lease(state, pull.subject, id, now) == nullptr);
  CHECK(record().spent_usd == 5);
  CHECK(take().lease);
}

TEST_CASE_METHOD(Bench, "a job with a snapshot from before the review does not buy it again") {
  attempt({.spent_usd = 1, .review_id = 41});
  CHECK(take().refusal.phase == Phase::unknown);
}

TEST_CASE_METHOD(Bench, "attempts that give no result back off and end with a person") {
  const Settlement unposted{.spent_usd = 1, .problem = "the review could not be posted"};
  attempt(unposted);
  CHECK(phase() == Phase::waiting);
  now += 1min;
  attempt(unposted);
  CHECK(decision().resumes_at == now + 30min);
  now += 29min;
  CHECK(phase() == Phase::waiting);
  now += 1min;
  attempt(unposted);
  CHECK(decision().resumes_at == now + 3h);
  now += 3h;
  attempt(unposted);
  now += 48h;
  CHECK(decision().cause == Cause::unfinished);
  CHECK(says("could not be posted"));

  SECTION("each /review buys one more") {
    say(CommandKind::review);
    attempt(unposted);
    CHECK(decision().cause == Cause::unfinished);
  }
  SECTION("a new head starts afresh") {
    push();
    CHECK(phase() == Phase::review);
  }
}

TEST_CASE_METHOD(Bench, "a problem that another attempt would meet again goes to a person at once") {
  attempt({.problem = "it would cost too much", .lasting = true});
  CHECK(decision().cause == Cause::unfinished);
  CHECK_FALSE(decision().resumes_at);
}

TEST_CASE_METHOD(Bench, "a pause says when time alone will end it") {
  SECTION("a back-off and an outage") {
    attempt({.problem = "overloaded"});
    mark_unavailable(state, codex, "overloaded", now);
    CHECK(decision().resumes_at == now + 10min);
  }
  SECTION("the first writer to come back") {
    review({blocker("a1")});
    ci({CheckResult::passed});
    for (int i = 0; i < 3; ++i) build(false);
    mark_unavailable(state, codex, "overloaded", now);
    CHECK(decision().resumes_at == now + 10min);
  }
  SECTION("a day's budget that running jobs hold, and then one that they have spent") {
    config.budget.per_day = 5;
    const Claim other{.id = "other", .subject = {shop, 8}, .limit_usd = 5};
    REQUIRE(claim(state, other, config.budget, now).lease);
    CHECK(phase() == Phase::waiting);
    CHECK(decision().resumes_at == now + 15min);
    settle(state, other.subject, other.id, {.spent_usd = 5}, now);
    CHECK(phase() == Phase::paused);
    CHECK(decision().resumes_at == noon + 12h);
  }
}

TEST_CASE_METHOD(Bench, "a run waits only for a short pause, one at a time, four times in a day") {
  CHECK_FALSE(plan_wake(state, now + 31min, now));
  int wakes = 0;
  for (; now < noon + 24h; now += 1min) wakes += plan_wake(state, now + 30min, now) ? 1 : 0;
  CHECK(wakes == 4);
  CHECK(state.wakes == std::vector<Time>{noon + 30min, noon + 60min, noon + 90min, noon + 120min});
  CHECK(plan_wake(state, now + 31min, now + 30min));
}

TEST_CASE_METHOD(Bench, "each /rework buys one attempt past the back-off") {
  review();
  ci({CheckResult::passed});
  say(CommandKind::rework);
  attempt({.problem = "the agent timed out"}, LeaseKind::rework);
  CHECK(phase() == Phase::waiting);
  say(CommandKind::rework);
  CHECK(phase() == Phase::rework);
}

TEST_CASE_METHOD(Bench, "each budget pauses work and names its setting") {
  std::string setting;
  SECTION("dollars on the pull request") { config.budget.per_pr = 2, setting = "budget.per_pr"; }
  SECTION("dollars in the day") { config.budget.per_day = 2, setting = "budget.per_day"; }
  SECTION("attempts on the pull request") { config.budget.attempts_per_pr = 1, setting = "budget.attempts_per_pr"; }
  SECTION("attempts in the day") { config.budget.attempts_per_day = 1, setting = "budget.attempts_per_day"; }
  attempt({.spent_usd = 2});
  push();
  CHECK(phase() == Phase::paused);
  CHECK(says(setting));
  CHECK_FALSE(take().lease);

  now += 24h;
  CHECK((phase() == Phase::review) == setting.ends_with("day"));
  reset_budget(state, pull.subject);
  CHECK(phase() == Phase::review);
  CHECK(record().spent_usd == 2);
}

TEST_CASE_METHOD(Bench, "a reservation never reaches past the budget, and a refused estimate is remembered") {
  config.budget.per_pr = 3;
  CHECK_FALSE(take(LeaseKind::review, 4).lease);
  CHECK(phase() == Phase::paused);
  CHECK(says("$4.00"));
  push();
  CHECK(take().lease.value().reserved_usd == 3);
}

TEST_CASE_METHOD(Bench, "work that calls no model goes on when the budget is spent") {
  config.budget.per_day = 0;
  auto wanted = claim_for(pull, state, LeaseKind::review);
  wanted.free = true;
  CHECK(claim(state, wanted, config.budget, now).lease.value().reserved_usd == 0);
  CHECK(totals_on(state, now).attempts == 0);
}

TEST_CASE_METHOD(Bench, "work across midnight is charged to the day that it began") {
  now = noon + 11h + 59min;
  const auto id = take().lease.value().id;
  settle(state, pull.subject, id, {.spent_usd = 2}, now += 5min);
  CHECK(totals_on(state, noon).spent_usd == 2);
  CHECK(totals_on(state, now).spent_usd == 0);
}

TEST_CASE_METHOD(Bench, "two agents may implement one issue, and orders share only the day's budget") {
  const auto granted = [&](int number, LeaseKind kind, const AgentName& agent) {
    const Claim wanted{
        .id = std::to_string(++ids), .subject = {shop, number}, .kind = kind, .agent = agent, .limit_usd = 8};
    return claim(state, wanted, config.budget, now).lease.has_value();
  };
  CHECK(granted(3, LeaseKind::implement, claude));
  CHECK(granted(3, LeaseKind::implement, codex));
  CHECK_FALSE(granted(3, LeaseKind::implement, codex));
  int orders = 0;
  while (granted(0, LeaseKind::order, {})) ++orders;
  CHECK(orders == 5);
  CHECK(totals_on(state, now).spent_usd == config.budget.per_day);
}

}  // namespace bench
