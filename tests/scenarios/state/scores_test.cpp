#include <catch2/catch_test_macros.hpp>

#include "support/world.hpp"

namespace {

rig::Json scores_of(const rig::Sandbox& box, const std::string& agent = "claude") {
  return box.run({"scores", "--format", "json"}).expect().json()["agents"][agent];
}

rig::Result record_failure(const rig::Sandbox& box, int id, const std::string& error) {
  return box.run({"record", "--agent", "claude", "--build", "fail", "--id", std::to_string(id), "--error", error});
}

std::vector<standin::gh::Issue> summary_issues(const rig::World& world) {
  std::vector<standin::gh::Issue> issues;
  for (const auto& entry : world.repo->issues) issues.push_back(entry.second);
  return issues;
}

}  // namespace

TEST_CASE("the breaker opens, cools down, stops and is reset") {
  rig::Sandbox box;
  const auto checkout = box.checkout();
  CHECK(scores_of(box)["score"] == 50);
  for (int id = 1; id <= 3; ++id) record_failure(box, id, "cart.ts:" + std::to_string(id) + ": no total").expect();
  CHECK(scores_of(box)["breaker"] == "open");
  CHECK(scores_of(box)["score"] == 38);
  CHECK(scores_of(box, "codex")["breaker"] == "closed");
  rig::edit_state(checkout.path,
                  [](auto& state) { state["agents"]["claude"]["breaker"]["open_until"] = "2020-01-01T00:00:00Z"; });
  CHECK(scores_of(box)["breaker"] == "trial");

  record_failure(box, 4, "cart.ts:40: no total").expect();
  CHECK(record_failure(box, 5, "cart.ts:50: no total").expect().says("countersign reset --agent claude"));
  CHECK(scores_of(box)["breaker"] == "stopped");
  box.run({"reset", "--dry-run"}).expect();
  CHECK(scores_of(box)["breaker"] == "stopped");
  box.run({"reset", "--agent", "Claude"}).expect();
  CHECK(scores_of(box)["breaker"] == "closed");
  CHECK(scores_of(box)["builds"] == 5);
}

TEST_CASE("the breaker's limits come from the configuration") {
  rig::Sandbox box;
  box.checkout({{".github/countersign.toml", "[breaker]\nfailures = 1\ncooldown_minutes = 90\nsame_errors = 2\n"}});
  CHECK(record_failure(box, 1, "no total").expect().says("is open"));
  CHECK(record_failure(box, 2, "no total").expect().says("is stopped"));
}

TEST_CASE("record refuses what it cannot count, and writes nothing") {
  rig::Sandbox box;
  const auto checkout = box.checkout();
  CHECK(box.run({"record", "--agent", "cluade", "--build", "pass", "--id", "1"}).expect(2).says("claude"));
  CHECK(box.run({"record", "--agent", "claude", "--build", "green", "--id", "1"}).expect(2).says("pass or fail"));
  CHECK(box.run({"record", "--agent", "claude", "--build", "pass", "--id", " "}).expect(2).says("--id"));
  CHECK(box.run({"record", "--agent", "claude", "--build", "cancelled", "--id", "1"}).expect().says("Not counted"));
  CHECK(rig::read_state(checkout.path).is_null());
}

TEST_CASE("a secret in an error never reaches the state") {
  rig::World world;
  const auto key = world.env.at("ANTHROPIC_API_KEY");
  record_failure(world, 1, "error: bad key " + key).expect();
  CHECK(rig::contains(world.state().dump(), "bad key"));
  CHECK_FALSE(rig::contains(world.state().dump(), key));
}

TEST_CASE("CI results on an agent's branch feed its score and breaker, with the error from the log") {
  rig::World world;
  const auto opened = world.repo.open_pull({.branch = "fix/1-claude"});
  for (int i = 1; i <= 3; ++i) {
    world.repo.push(opened.number, {{"src/cart.py", "total = " + std::to_string(i) + "\n"}});
    const auto failed = world.repo.fail_ci(opened.number, "##[error]cart.py:" + std::to_string(i) + ": no total");
    world.step(failed).expect();
    if (i == 1) world.step(failed).expect();
  }
  CHECK(scores_of(world)["builds"] == 3);
  CHECK(scores_of(world)["breaker"] == "open");
  const auto errors = world.state()["agents"]["claude"]["breaker"]["errors"];
  REQUIRE(errors.size() == 1);
  CHECK(errors[0]["text"] == "cart.py:3: no total");
}

TEST_CASE("a spent budget pauses before any model call, until it is reset") {
  rig::World world;
  world.configure("[budget]\nattempts_per_pr = 1\n");
  const auto opened = world.repo.open_pull();
  world.step(opened).expect();
  const auto calls = world.models.calls().size();
  const auto pushed = world.repo.push(opened.number, {{"src/cart.py", "total = 1\n"}});
  CHECK(world.step(pushed).says("countersign reset --pr 1"));
  CHECK(world.models.calls().size() == calls);

  world.run({"reset", "--pr", "1"}).expect();
  world.step(pushed).expect();
  CHECK(world.repo.pull(opened.number).reviews.size() == 2);
}

TEST_CASE("the summary is one issue, written once a day") {
  rig::World world;
  const auto merged =
      world.repo.open_pull({.title = "Fix the total", .branch = "fix/9-codex", .labels = {"auto-merge-when-ready"}});
  world.step(world.repo.pass_ci(merged.number)).expect();
  const auto waiting = world.repo.open_pull({.files = {{"src/tax.py", "rate = 1\n"}}, .title = "Add tax"});
  world.repo.pass_ci(waiting.number);

  world.github.server.inject(standin::request_to("POST", "/issues"), {.status = 502, .act = true});
  const auto daily = world.step(world.repo.schedule()).expect();
  REQUIRE(summary_issues(world).size() == 1);
  const auto body = summary_issues(world)[0].body;
  for (const auto* part :
       {"Add tax", "Ready to merge", "1 pull request merged", "Fix the total (codex", "so far today"}) {
    CHECK(rig::contains(body, part));
    CHECK(rig::contains(daily.summary, part));
  }
  CHECK(daily.outputs.at("report").ends_with("report.html"));

  world.github.server.clear_log();
  CHECK(world.run({"summary", "--format", "json"}).expect().json()["published"] == false);
  CHECK(world.github.server.count(standin::is_write) == 0);

  world.repo.merge(waiting.number);
  world.edit_state([](auto& state) { state["summary_day"] = "2020-01-01"; });
  world.step(world.repo.schedule()).expect();
  REQUIRE(summary_issues(world).size() == 1);
  CHECK(rig::contains(summary_issues(world)[0].body, "2 pull requests merged"));

  world.run({"report", "--output", "out/report.html"}).expect();
  CHECK(rig::contains(rig::read_file(world.cwd / "out/report.html"), "Add tax"));
}

TEST_CASE("summaries started together open one issue") {
  rig::World world;
  std::vector<std::unique_ptr<rig::Process>> runs;
  runs.reserve(3);
  for (int i = 0; i < 3; ++i) runs.push_back(world.start({"summary", "--format", "json"}));
  int published = 0;
  for (auto& run : runs) published += run->wait().expect().json()["published"].get<bool>();
  CHECK(published == 1);
  CHECK(summary_issues(world).size() == 1);
}
