#include "bench.hpp"

namespace bench {

TEST_CASE_METHOD(Bench, "a clean pull request goes through review, CI and the label to a merge") {
  CHECK(decision().action == Action::review);
  review();
  ci({CheckResult::pending});
  CHECK(phase() == Phase::waiting);
  CHECK(says("job-1"));
  ci({CheckResult::passed, CheckResult::neutral});
  CHECK(phase() == Phase::approved);
  CHECK(decision().action == Action::none);
  pull.merge_label_by = "maintainer";
  CHECK(phase() == Phase::merge);
  CHECK(decision().action == Action::merge);
  close(PullState::merged);
  CHECK(phase() == Phase::done);
}

TEST_CASE_METHOD(Bench, "a verdict holds for one head, base branch and policy") {
  make_ready();
  SECTION("a push") { pull.head = sha(2); }
  SECTION("another base") { pull.base_ref = "release"; }
  SECTION("another policy") { policy.review_hash = "stricter"; }
  SECTION("an incomplete review") { pull.receipts.back().review.verdict = Verdict::incomplete; }
  CHECK(decision().action == Action::review);
}

TEST_CASE_METHOD(Bench, "only passing CI is green, and any other wait ends with a person") {
  make_ready();
  SECTION("no checks") { ci({}); }
  SECTION("all skipped") { ci({CheckResult::neutral}); }
  SECTION("one cancelled") { ci({CheckResult::passed, CheckResult::cancelled}); }
  SECTION("one awaiting approval") { ci({CheckResult::passed, CheckResult::awaiting_approval}); }
  SECTION("one running after a failure") { ci({CheckResult::failed, CheckResult::pending}); }
  CHECK(phase() == Phase::waiting);
  now += config.merge.ci_wait;
  CHECK(decision().cause == Cause::ci);
  CHECK(says("6 h"));
}

TEST_CASE_METHOD(Bench, "a snapshot that is partial or behind our own record decides nothing") {
  make_ready();
  SECTION("a page is missing") { pull.incomplete = "a page of checks failed"; }
  SECTION("mergeability is not known") { pull.mergeability = Mergeability::unknown; }
  SECTION("our newest review is missing") { record().posted_review = PostedReview{99, now}; }
  SECTION("it shows the head before our push") {
    record_publication(state, {.pull = pull.subject, .agent = claude, .head = sha(2), .parent = pull.head}, now);
  }
  CHECK(decision().action == Action::observe_again);
}

TEST_CASE_METHOD(Bench, "GitHub's own obstacles have reasons") {
  make_ready();
  pull.mergeability = Mergeability::conflicting;
  CHECK(decision().cause == Cause::conflict);
  pull.mergeability = Mergeability::behind;
  CHECK(phase() == Phase::blocked);
  CHECK(decision().action == Action::none);
  pull.mergeability = Mergeability::blocked;
  CHECK(phase() == Phase::blocked);
}

TEST_CASE_METHOD(Bench, "drafts and holds are left alone") {
  make_ready();
  pull.draft = true;
  CHECK(phase() == Phase::ignored);
  pull.draft = false;
  say(CommandKind::hold);
  CHECK(says("/resume"));
  say(CommandKind::resume);
  CHECK(phase() == Phase::merge);
  say(CommandKind::hold);
  push();
  CHECK(phase() == Phase::ignored);
}

TEST_CASE_METHOD(Bench, "a hold pressed in chat outlasts the commit that it showed") {
  say(CommandKind::hold, pull.head.str());
  push();
  CHECK(phase() == Phase::ignored);
}

TEST_CASE_METHOD(Bench, "[skip-review] never leads to a merge") {
  pull.head_message = "Tidy up\n\n[Skip-Review]";
  ci({CheckResult::passed});
  pull.merge_label_by = "maintainer";
  CHECK(phase() == Phase::ignored);
  say(CommandKind::review);
  CHECK(decision().action == Action::review);
}

TEST_CASE_METHOD(Bench, "a fork is reviewed at the full commit that a writer names, and never reworked") {
  pull.fork = true;
  CHECK(authors_of(pull, state, config).empty());
  CHECK(says(pull.head.str()));
  say(CommandKind::review);
  say(CommandKind::review, short_sha(pull.head));
  CHECK(phase() == Phase::ignored);
  say(CommandKind::review, pull.head.str());
  CHECK(decision().action == Action::review);

  review({blocker("a1")});
  ci({CheckResult::passed});
  say(CommandKind::rework);
  CHECK(phase() == Phase::needs_person);
  CHECK(says("never reworked"));
  push();
  CHECK(phase() == Phase::ignored);
}

TEST_CASE_METHOD(Bench, "/review buys one more review, also within the second of the last") {
  make_ready();
  say(CommandKind::review).at = pull.receipts.back().posted_at;
  CHECK(decision().action == Action::review);
  attempt({.spent_usd = 1});
  review();
  pull.receipts.back().posted_at = pull.commands.back().at;
  CHECK(phase() == Phase::merge);
}

TEST_CASE_METHOD(Bench, "an older approval does not merge while a requested review is owed") {
  make_ready();
  CHECK(decision().verdict_stands);
  say(CommandKind::review);
  attempt({.problem = "codex timed out"});
  CHECK(phase() == Phase::waiting);
  CHECK_FALSE(decision().verdict_stands);
}

TEST_CASE_METHOD(Bench, "a dismissal settles a dispute once it is in a receipt") {
  ci({CheckResult::passed});
  say(CommandKind::dismiss).finding = "a1";
  const auto first = review({blocker("a1", FindingStatus::disputed)});
  CHECK(decision().cause == Cause::dispute);  // that dismissal came before the finding
  CHECK(says("a1"));

  say(CommandKind::dismiss).finding = "b2";
  CHECK(decision().cause == Cause::dispute);
  say(CommandKind::dismiss).finding = "A1";
  CHECK(decision().action == Action::record_dismissals);
  post(with_dismissals(first, dismissals_of(pull)));
  CHECK(phase() == Phase::approved);
}

TEST_CASE_METHOD(Bench, "a press in chat holds for the commit that it showed") {
  ci({CheckResult::passed});
  SECTION("approve dismisses disputes, not standing blockers") {
    review({blocker("a1", FindingStatus::disputed), blocker("b2")});
    say(CommandKind::approve, sha(9).str());
    CHECK(dismissals_of(pull).empty());
    say(CommandKind::approve, pull.head.str());
    REQUIRE(dismissals_of(pull).size() == 1);
    CHECK(dismissals_of(pull)[0].finding == "a1");
    push();
    CHECK(dismissals_of(pull).empty());
  }
  SECTION("merge stands in for the label and for nothing else") {
    say(CommandKind::merge, pull.head.str());
    CHECK(decision().action == Action::review);
    review();
    CHECK(phase() == Phase::merge);
    push();
    review();
    ci({CheckResult::passed});
    say(CommandKind::merge);
    CHECK(phase() == Phase::approved);
  }
  SECTION("reject stops that commit") {
    make_ready();
    say(CommandKind::reject, pull.head.str());
    CHECK(phase() == Phase::ignored);
    push();
    CHECK(phase() == Phase::review);
  }
}

TEST_CASE_METHOD(Bench, "rework gets all the feedback at once and stops at the cap") {
  for (int round = 0; round < config.work.max_rounds; ++round) {
    review({blocker("a1")});
    ci({CheckResult::pending});
    CHECK(phase() == Phase::waiting);
    ci({CheckResult::failed});
    CHECK(decision().action == Action::rework);
    CHECK((says("a1") && says("job-1")));
    push();
    record_publication(state, {pull.subject, claude, pull.head, LeaseKind::rework}, now);
  }
  CHECK(phase() == Phase::review);  // the last round's work is still judged
  review({blocker("a1")});
  CHECK(decision().cause == Cause::rework_cap);

  const auto request = say(CommandKind::rework).id;
  CHECK(decision().action == Action::rework);
  record().work.answered = {request};
  CHECK(decision().cause == Cause::rework_cap);
}

TEST_CASE_METHOD(Bench, "a question from the writing stands for its head") {
  review({blocker("a1")});
  ci({CheckResult::passed});
  record().work.question = Question{"The agent changed nothing.", pull.head, now};
  CHECK(decision().cause == Cause::question);
  push();
  review({blocker("a1")});
  ci({CheckResult::passed});
  CHECK(phase() == Phase::rework);
}

TEST_CASE_METHOD(Bench, "a person's branch is reworked only when they ask") {
  pull.head_ref = "cart-totals";
  review({blocker("a1")});
  ci({CheckResult::failed});
  pull.change_requests = {{5, "reviewer", now}};
  CHECK(decision().cause == Cause::feedback);
  const auto request = say(CommandKind::rework).id;
  CHECK(decision().action == Action::rework);

  record().work.answered = {request};
  push();
  record_publication(state, {pull.subject, claude, pull.head, LeaseKind::rework}, now);
  review({blocker("a1")});
  ci({CheckResult::passed});
  CHECK(decision().cause == Cause::feedback);
}

TEST_CASE_METHOD(Bench, "a request for changes earns a round, and bars the merge until it is withdrawn") {
  make_ready();
  pull.change_requests = {{5, "reviewer", now}};
  CHECK(decision().action == Action::rework);
  record().work.answered = {"changes-5"};
  CHECK(phase() == Phase::needs_person);
  CHECK(says("reviewer"));
  pull.change_requests.clear();
  CHECK(phase() == Phase::merge);
}

TEST_CASE_METHOD(Bench, "with a token whose pushes start no CI, a person's push answers /rework") {
  policy.can_write = false;
  make_ready();
  say(CommandKind::rework);
  CHECK(says("App or a PAT"));
  push();
  make_ready();
  CHECK(phase() == Phase::merge);
}

TEST_CASE_METHOD(Bench, "an author is never the only approver") {
  SECTION("a lone reviewer that wrote it") {
    make_ready();
    pull.receipts.back().review.reviewers = {{claude}};
    CHECK(decision().cause == Cause::independence);
  }
  SECTION("the other reviewer failed") {
    make_ready();
    pull.receipts.back().review.reviewers[1].failure = AgentFailure{};
    CHECK(decision().cause == Cause::independence);
  }
  SECTION("authorship shows after the review") {
    pull.head_ref = "cart-totals";
    make_ready();
    pull.receipts.back().review.reviewers = {{claude}};
    CHECK(phase() == Phase::merge);
    pull.labels = {"agent:claude"};
    CHECK(decision().action == Action::review);
  }
}

TEST_CASE_METHOD(Bench, "authors come from our record, then the branch, then a label, never a substring") {
  const auto authors = [&](const std::string& branch, const std::vector<std::string>& labels = {}) {
    pull.head_ref = branch;
    pull.labels = labels;
    return authors_of(pull, state, config);
  };
  CHECK(authors("feature/12-codex", {"agent:claude"}) == std::vector{codex});
  CHECK(authors("cart", {"agent: codex"}) == std::vector{codex});
  CHECK(authors("cart", {"agent-claude"}) == std::vector{claude});
  for (const auto* branch : {"claude", "fix/claude", "fix/-claude", "fix/3-claude-docs", "fix/3-not-claude", "fix/3"}) {
    CHECK(authors(branch, {"claude", "agent:claude2"}).empty());
  }
  record_publication(state, {pull.subject, codex, pull.head}, now);
  CHECK(authors("fix/3-claude") == std::vector{codex});
}

TEST_CASE_METHOD(Bench, "breakers and outages pause work before any spend") {
  review({blocker("a1")});
  ci({CheckResult::passed});
  for (int i = 0; i < 3; ++i) build(false);
  CHECK(decision().action == Action::rework);  // codex takes over
  mark_unavailable(state, codex, "quota exhausted", now);
  CHECK(phase() == Phase::paused);
  CHECK((says("claude is paused") && says("quota exhausted")));

  push();
  CHECK(phase() == Phase::paused);
  say(CommandKind::review);
  CHECK(phase() == Phase::review);

  for (int i = 0; i < 5; ++i) build(false, "TypeError: cart is undefined");
  CHECK(decision().cause == Cause::hard_stop);
  CHECK(says("reset --agent claude"));
}

}  // namespace bench
