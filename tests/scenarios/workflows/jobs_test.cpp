// What users are billed for, counted from the shipped workflows' own triggers and conditions.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <sstream>

#include "support/shop.hpp"

namespace {

struct Billed : rig::Shop {
  // Real CI may end before our first job starts, or after it has ended.
  void set_ci(bool fast) {
    if (fast) repo->ci = std::exchange(actions.slow_ci, nullptr);
  }
  int billed_jobs() {
    actions.settle();
    const std::string log = (std::ostringstream() << actions.jobs).str();
    INFO(log);
    for (const rig::JobRecord& job : actions.jobs) REQUIRE(job.passed);
    const int count = static_cast<int>(std::exchange(actions.jobs, {}).size());
    if (std::getenv("COUNTERSIGN_SHOW_JOBS")) WARN(count << " jobs\n" << log);
    return count;
  }
  // Takes an issue as far as the agent's pull request, whose own jobs are still to come.
  standin::gh::Pull& agents_pull() {
    const auto assigned = assign_issue();
    github.take_events();
    actions.deliver(assigned);
    REQUIRE(std::exchange(actions.jobs, {}).size() == 3);
    repo.label(2, "auto-merge-when-ready");
    return repo.pull(2);
  }
};

}  // namespace

TEST_CASE_METHOD(Billed, "a clean pull request costs at most 4 jobs from open to merge") {
  set_ci(GENERATE(false, true));
  if (GENERATE(false, true)) env.erase("COUNTERSIGN_TOKEN");
  repo.label(open_cart_pull(taxed_cart).number, "auto-merge-when-ready");
  CHECK(billed_jobs() <= 4);
  CHECK(repo.pull(1).merged());
  CHECK(repo.pull(1).reviews.size() == 1);
}

TEST_CASE_METHOD(Billed, "an idle repository costs 1 job a day") {
  actions.pass_a_day();
  CHECK(billed_jobs() == 1);
}

TEST_CASE_METHOD(Billed, "a pull request with one rework costs at most 8 jobs") {
  set_ci(GENERATE(false, true));
  agents_write({untaxed_cart, taxed_cart});
  const auto& pull = agents_pull();
  CHECK(billed_jobs() <= 8);
  CHECK(pull.merged());
  CHECK(repo.file("main", "cart.py") == taxed_cart);
}

TEST_CASE_METHOD(Billed, "a pull request that is never fixed costs at most 12 jobs") {
  set_ci(GENERATE(false, true));
  agents_write({untaxed_cart});
  const auto& pull = agents_pull();
  CHECK(billed_jobs() <= 12);
  CHECK(pull.open());
  CHECK(pull.reviews.size() == 3);
}

TEST_CASE_METHOD(Billed, "events that need nothing start no job") {
  const int number = open_cart_pull(taxed_cart).number;
  REQUIRE(billed_jobs() > 0);
  repo.comment(number, "Thanks!");
  repo.comment(number, "/review", "stranger");
  repo.comment(number, "/review", "hosting[bot]");
  repo.label(number, "bug");
  repo.edit(number, {{"title", "A better title"}});
  repo.open_issue({.labels = {"bug"}});
  repo.set_status(repo.pull(number).head, "coverage", "pending");
  repo.ci(repo.commit("main", {{"NEWS", "Soon\n"}}).sha, {}, {.event = "push"});
  actions.slow_ci = nullptr;
  repo.open_pull({.draft = true});
  repo.open_pull({.by = "stranger", .fork = true});
  CHECK(billed_jobs() == 0);
}

TEST_CASE_METHOD(Billed, "a writer is obeyed whose membership of the organisation is private") {
  const int number = open_cart_pull(taxed_cart).number;
  const bool in_review = GENERATE(false, true);
  auto event = in_review ? repo.review(number, "COMMENT", "/hold") : repo.comment(number, "/hold");
  event.payload["organization"] = {{"login", "acme"}};
  event.payload[in_review ? "review" : "comment"]["author_association"] = "NONE";
  actions.deliver(event);
  REQUIRE(actions.jobs.size() == 1);
  CHECK(actions.jobs[0].result.outputs.at("phase") == "ignored");
}

TEST_CASE_METHOD(Billed, "an order reaches its job although a secret has a line of one brace") {
  env["CODEX_AUTH_JSON"] = rig::Json{{"tokens", {{"access_token", "a-dummy-subscription-token"}}}}.dump(2);
  CHECK(agents_pull().open());
}

TEST_CASE_METHOD(Billed, "an agent sees no GitHub token in the shipped workflow") {
  agents_pull();
  REQUIRE(rig::contains(seen_by_agents(), "with tax"));
  for (const auto& [token, owner] : github.site.tokens) CHECK(!rig::contains(seen_by_agents(), token));
}
