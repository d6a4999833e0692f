#include "core/routing.hpp"

#include <catch2/catch_test_macros.hpp>

#include "codec/config.hpp"
#include "codec/work.hpp"
#include "core/attempts.hpp"
#include "core/comparison.hpp"
#include "core/facts.hpp"
#include "core/text.hpp"

namespace {

using namespace cs;

const AgentName claude("claude"), codex("codex");

struct Desk {
  Config config;
  State state;
  Time now = *parse_time("2027-01-04T10:00:00Z");
  int ids = 0;

  explicit Desk(const std::string& toml = "") : config(parse_config(toml + "\n[budget]\nper_day = 1000")) {}

  Routed route_issue(int number, const std::vector<std::string>& labels = {"agent"}) {
    Issue issue{.subject = {RepoName("acme/shop"), number}};
    for (const auto& label : labels) issue.labels.push_back({label, "event-" + label, "maintainer", now, true});
    const Claim claim{.id = fmt::format("{}-", ++ids),
                      .subject = issue.subject,
                      .kind = LeaseKind::implement,
                      .head = Sha(std::string(40, 'a')),
                      .limit_usd = 5};
    return route(state, {claim, routing_request(issue, config).value(), {claude, codex}}, config, now);
  }
  std::string takers(int number, const std::vector<std::string>& labels = {"agent"}) {
    std::vector<std::string> names;
    for (const auto& started : route_issue(number, labels).started) names.push_back(started.lease.agent.str());
    return text::join(names, " ");
  }
  void builds(const AgentName& agent, bool passed, int count) {
    while (count-- > 0)
      record_build(state, {std::to_string(++ids), agent, {}, passed, "error: no total"}, config.breaker, now);
  }
};

}  // namespace

TEST_CASE("the higher scorer gets four issues in five") {
  Desk desk;
  desk.builds(codex, true, 5);
  CHECK(desk.takers(99, {"agent:claude"}) == "claude");
  for (int issue = 1; issue <= 10; ++issue) {
    CHECK(desk.takers(issue) == (issue % 5 == 0 ? "claude" : "codex"));
    CHECK(desk.takers(issue).empty());
  }
}

TEST_CASE("an open breaker passes issues on, and a trial is one issue") {
  Desk desk;
  desk.builds(claude, false, 3);
  const auto taken_over = desk.route_issue(1, {"agent:claude"}).started.at(0);
  CHECK(taken_over.lease.agent == codex);
  CHECK(taken_over.failures == std::vector<std::string>{"error: no total"});
  CHECK(desk.takers(2, {"dual-review"}) == "codex");

  desk.now += std::chrono::minutes(31);
  CHECK(desk.takers(2, {"dual-review"}) == "claude");
  CHECK(desk.takers(3) == "codex");
}

TEST_CASE("with every breaker open an issue waits, with the reason") {
  Desk desk;
  desk.builds(claude, false, 3);
  desk.builds(codex, false, 3);
  const auto routed = desk.route_issue(1);
  CHECK(routed.started.empty());
  CHECK(routed.stuck);
  CHECK(routed.resumes_at == desk.now + desk.config.breaker.cooldown);
  CHECK(text::contains(routed.reason, "codex"));
}

TEST_CASE("jobs that never report back are counted, so that they end") {
  Desk desk("[breaker]\nfailures = 3");
  desk.config.budget.per_pr = 1000;
  int started = 0;
  for (int day = 0; day < 20; ++day, desk.now += std::chrono::hours(24))
    started += std::ssize(desk.route_issue(1).started);
  CHECK(started == 6);
  const auto& work = record_of(desk.state, Subject{RepoName("acme/shop"), 1}).work;
  REQUIRE(work.question);
  const auto stored = work_json(work).dump();
  CHECK(work_json(read_work(json::Document(stored, "state").root())).dump() == stored);
}

TEST_CASE("jobs that never report back end in a question also where the cap allows more") {
  Desk desk("[work]\nmax_rounds = 9");
  desk.config.budget.per_pr = 1000;
  for (int day = 0; day < 5; ++day, desk.now += std::chrono::hours(24)) desk.route_issue(1);
  CHECK(record_of(desk.state, Subject{RepoName("acme/shop"), 1}).work.question);
}

TEST_CASE("the first rule that holds decides") {
  Desk desk(R"(
[work]
default_agent = "codex"
minimum_sample = 3
[[work.rules]]
labels = ["risky"]
repos = ["acme/other"]
agent = "claude"
[[work.rules]]
labels = ["risky", "payments"]
mode = "dual-agent"
)");
  CHECK(desk.takers(1, {"risky", "agent"}) == "codex");
  CHECK(desk.takers(2, {"risky", "payments", "agent"}) == "codex claude");
  CHECK(desk.takers(3, {"risky", "payments", "agent:claude"}) == "claude");
  CHECK_THROWS_AS(parse_config("[[work.rules]]\nagent = 'cluade'"), Error);
}

TEST_CASE("an issue whose earlier text is gone has none") {
  const auto labelled = *parse_time("2027-01-04T10:00:00Z");
  const auto before = labelled - Seconds(5), after = labelled + Seconds(5);
  Issue issue{.body = "new", .edited_at = after, .versions = {{before, std::nullopt}, {after, "new"}}};
  CHECK_FALSE(text_as_of(issue, labelled));
  issue.versions = {{labelled, "first"}, {labelled, "new"}};
  CHECK(text_as_of(issue, labelled)->body == "first");
  issue.versions.clear();
  CHECK_FALSE(text_as_of(issue, labelled));
}

TEST_CASE("compare never recommends what cannot merge, nor decides early") {
  const Contender good{.agent = claude,
                       .pull = 2,
                       .phase = Phase::approved,
                       .ci = Ci::passed,
                       .verdict = Verdict::approve,
                       .size = {1, 100, 0},
                       .cost_usd = 3};
  auto other = good;
  other.pull = 3;
  other.size = {1, 10, 0};
  CHECK(compare(1, {good, other}).winner == 3);
  other.warnings = 1;
  CHECK(compare(1, {good, other}).winner == 2);
  other.phase = Phase::rework;
  CHECK(compare(1, {good, other}).winner == 0);
  other.phase = Phase::needs_person;
  other.ci = Ci::failed;
  CHECK(compare(1, {other, good}).reasons == std::vector<std::string>{"#2 is approved and green.", "#3 fails CI."});
  CHECK(compare(1, {other, other}).winner == 0);
}
