#include <catch2/catch_approx.hpp>
#include <set>

#include "bench.hpp"
#include "codec/state.hpp"
#include "core/scores.hpp"
#include "core/signature.hpp"

namespace bench {

TEST_CASE_METHOD(Bench, "the score weighs its four terms 40, 30, 20 and 10") {
  CHECK(score_of(state, claude).value == 50);
  review({blocker("a1")});
  ci({CheckResult::failed});
  observe();
  now = noon + 2h - 1s;
  push();
  review({blocker("a1", FindingStatus::fixed)});
  ci({CheckResult::passed});
  observe();
  now += 30h;  // the wait for a person's label is not the agent's
  close(PullState::merged);
  observe();

  const auto score = score_of(state, claude);
  CHECK(score.builds == 2);
  CHECK(score.value == Catch::Approx(40 * 2 / 4.0 + 30 * 1 / 3.0 + 20 * 4 / 6.0 + 10 * 1 / 2.0));
  CHECK(state.agents[codex].blockers_fixed == 1);
  CHECK(state.merges.at(0).lead_time == 32h);
  CHECK(score_of(state, claude, RepoName("acme/other")).value == 50);

  const auto before = format_state(state, {});
  now += 1h;
  observe();
  CHECK(format_state(state, {}) == before);
}

TEST_CASE_METHOD(Bench, "one closed unmerged counts as slowest, until it is reopened and merged") {
  make_ready();
  close(PullState::closed);
  observe();
  CHECK(score_of(state, claude).terms.speed == 0);
  close(PullState::merged);
  observe();
  CHECK(score_of(state, claude).pulls == 1);
  CHECK(score_of(state, claude).terms.speed > 0.99);
}

TEST_CASE_METHOD(Bench, "a build counts once for each head that the agent wrote") {
  ci({CheckResult::passed, CheckResult::cancelled});
  observe();
  CHECK(score_of(state, claude).builds == 0);
  ci({CheckResult::failed});
  observe();
  ci({CheckResult::passed});
  observe();
  CHECK_FALSE(record_build(state, {pull.head.str(), claude, {}, true}, config.breaker, now).counted);
  CHECK(score_of(state, claude).builds == 1);

  record_publication(state, {pull.subject, claude, pull.head}, now);
  push();  // a person's commit
  ci({CheckResult::failed});
  observe();
  CHECK(score_of(state, claude).builds == 1);
}

TEST_CASE_METHOD(Bench, "only the last 100 builds count") {
  config.breaker.failures = 100;
  for (int i = 0; i < 150; ++i) build(i >= 50);
  CHECK(score_of(state, claude).terms.build == Catch::Approx(101 / 102.0));
}

TEST_CASE_METHOD(Bench, "three failures in a row pause an agent, which then gets one trial") {
  for (const bool passed : {false, false, true, false, false}) CHECK_FALSE(build(passed).breaker);
  CHECK(build(false, "expected 3, got 4").breaker.value().change == BreakerChange::opened);
  CHECK_FALSE(why_not_writing(state, codex, now));
  now += 29min;
  CHECK(breaker_state(state, claude, now) == BreakerState::open);
  CHECK_FALSE(take(LeaseKind::rework).lease);
  now += 1min;
  CHECK(breaker_state(state, claude, now) == BreakerState::trial);
  CHECK(state.agents[claude].breaker.errors.at(0).text == "expected 3, got 4");
  attempt({}, LeaseKind::rework);
  CHECK(why_not_writing(state, claude, now));

  SECTION("a pass closes the breaker") {
    build(true);
    CHECK(breaker_state(state, claude, now) == BreakerState::closed);
    CHECK_FALSE(why_not_writing(state, claude, now));
  }
  SECTION("a failure opens it again") {
    build(false);
    CHECK(breaker_state(state, claude, now + 29min) == BreakerState::open);
    CHECK_FALSE(why_not_writing(state, claude, now + 30min));
  }
}

TEST_CASE_METHOD(Bench, "the same error five times stops an agent until a reset") {
  for (int i = 1; i <= 5; ++i) {
    CHECK(breaker_state(state, claude, now) == BreakerState::closed);
    build(true);
    build(false, fmt::format("src/cart.ts:{}:3 TypeError: cart is undefined", i));
  }
  build(true);
  CHECK(breaker_state(state, claude, now + 1000h) == BreakerState::stopped);
  CHECK(reset_breaker(state, claude, now));
  build(false, "src/cart.ts:1:3 TypeError: cart is undefined");
  CHECK(breaker_state(state, claude, now) == BreakerState::closed);
}

TEST_CASE_METHOD(Bench, "different errors, nameless ones and rare flakes never add up to a stop") {
  for (int i = 0; i < 9; ++i) build(false, fmt::format("expected 3, got {}", i));
  for (int i = 0; i < 9; ++i) build(false, "Process completed with exit code 1.");
  for (int i = 0; i < 100; ++i) build(i % 10 != 0, "socket hang up");
  CHECK(breaker_state(state, claude, now) != BreakerState::stopped);
}

TEST_CASE("a signature ignores times, line numbers, ids and temporary paths") {
  const std::vector<std::pair<std::string, std::string>> same = {
      {"2026-03-10T12:00:01.1234567Z error: no cart", "2026-04-02T09:10:11.7654321Z error: no cart"},
      {"[12:00:01] FAIL cart (31 ms)", "[9:41:59] FAIL cart (1.2s)"},
      {"tests failed after 1m30s", "tests failed after 45s"},
      {"src/cart.cpp:12:5: error: no member 'sum'", "src/cart.cpp:340:17: error: no member 'sum'"},
      {"cart.ts(12,5): error TS2345", "cart.ts(99,41): error TS2345"},
      {"File \"cart.py\", line 12, in total", "File \"cart.py\", line 208, in total"},
      {"> 12 | sum(cart)", "> 130 | sum(cart)"},
      {"cannot open /tmp/pytest-12/x0/cart.db", "cannot open /tmp/pytest-98/x1/cart.db"},
      {"no such file /tmp/tmpab12", "no such file /tmp/tmpzzq"},
      {"request 3f2a9c1e-0b7d-4c55-9e21-aaaabbbbcccc failed", "request 9d8c7b6a-1111-2222-3333-444455556666 failed"},
      {"commit 3f2a9c1 broke pid 412 at 0x7ffd1234", "commit 88be0d2 broke pid 90211 at 0x55aa90f0"},
      {"ECONNREFUSED 127.0.0.1:43211", "ECONNREFUSED 127.0.0.1:50999"},
      {"\x1b[31mFAIL\x1b[0m a\r\nFAIL b\r\n", "FAIL b\nFAIL a"}};
  for (const auto& [first, second] : same) {
    INFO(first);
    CHECK_FALSE(error_signature(first).empty());
    CHECK(error_signature(first) == error_signature(second));
  }
}

TEST_CASE("different errors keep different signatures") {
  const auto job_log = [](const std::string& failure) {
    std::string log =
        "##[group]Run npm ci\n##[endgroup]\nnpm warn error-ex is old\n##[group]Run npm test\nnpm test\n##[endgroup]\n";
    for (int i = 0; i < 30; ++i) log += fmt::format("ok {} cart\n", i);
    return log + failure + "\nTests: 1 failed, 30 passed\n##[error]Process completed with exit code 1.\n";
  };
  const std::vector<std::string> errors = {"error TS2345 in cart.ts",
                                           "error TS2339 in cart.ts",
                                           "error TS2339 in order.ts",
                                           "error: status:404",
                                           "error: status:500",
                                           "expected 100000, got 200000",
                                           "expected 100000, got 300000",
                                           "FAILED test_cart_1",
                                           "FAILED test_cart_2",
                                           "FAIL\n  the cart is empty",
                                           "FAIL\n  the price is negative",
                                           "cannot open /tmp/x1/cart.db",
                                           "cannot open /tmp/x1/order.db",
                                           "error: exit status 1",
                                           "error: exit status 137"};
  std::set<std::string> signatures;
  for (const auto& error : errors) signatures.insert({error_signature(error), error_signature(job_log(error))});
  CHECK(signatures.size() == 2 * errors.size());
  CHECK(error_lines(job_log("FAIL\n  the cart is empty")) == "FAIL\nthe cart is empty\nTests: 1 failed, 30 passed");
}

}  // namespace bench
