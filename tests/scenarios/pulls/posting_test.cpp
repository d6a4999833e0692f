#include <catch2/generators/catch_generators.hpp>
#include <random>

#include "story.hpp"

TEST_CASE("a clean change gets one pinned review, a status, a summary and outputs") {
  Story story({}, {.enterprise = GENERATE(false, true)});
  const auto result = story.step(story.opened).expect();
  REQUIRE(story.pull().reviews.size() == 1);
  CHECK(story.pull().reviews[0].commit == story.pull().head);
  CHECK(story.pull().reviews[0].state == "COMMENTED");
  CHECK(story.status() == "success");
  CHECK(result.outputs.at("verdict") == "approve");
  CHECK(rig::contains(result.summary, story.pull().head.substr(0, 7)));
  CHECK(story.models.calls().size() == 2);
}

TEST_CASE("the same delivery three times, and our own review's event, call no model again") {
  Story story;
  story.use_reviewer();
  for (int i = 0; i < 3; ++i) story.step(story.opened).expect();
  story.github.server.clear_log();
  CHECK(story.step(story.github.last_event("pull_request_review")).expect().says("our own posts"));
  CHECK(story.step(story.repo.comment(story.number, "/review", "other[bot]")).expect().says("bot"));
  CHECK(story.github.server.count() == 0);
  CHECK(story.models.calls().size() == 2);
  CHECK(story.pull().reviews.size() == 1);
}

TEST_CASE("deliveries at the same moment buy one review") {
  Story story;
  std::vector<std::unique_ptr<rig::Process>> jobs;
  jobs.reserve(4);
  for (int i = 0; i < 4; ++i)
    jobs.push_back(std::make_unique<rig::Process>(rig::ActionsRun(story, story.opened).command()));
  for (auto& job : jobs) job->wait().expect();
  CHECK(story.models.calls().size() == 2);
  CHECK(story.pull().reviews.size() == 1);
}

TEST_CASE("a distinct reviewer requests changes, and approves once they are made") {
  Story story;
  story.use_reviewer();
  story.raise({cart_blocker()});
  CHECK(story.step(story.opened).expect().outputs.at("verdict") == "request-changes");
  CHECK(story.pull().reviews[0].state == "CHANGES_REQUESTED");
  CHECK(story.status() == "failure");

  story.raise({});
  story.step(story.repo.push(story.number, {{"src/cart.py", "def total(prices):\n    return float(sum(prices))\n"}}))
      .expect();
  CHECK(story.pull().reviews.back().state == "APPROVED");
  CHECK(story.pull().reviews[0].comments.at(0).resolved);
  CHECK(story.status() == "success");
}

TEST_CASE("a reviewer who is the author comments, and the status carries the verdict") {
  Story story({.by = "reviewer"});
  story.use_reviewer();
  story.step(story.opened).expect();
  CHECK(story.pull().reviews.at(0).state == "COMMENTED");
  CHECK(story.status() == "success");
}

TEST_CASE("a finding outside the diff goes in the body, and one inside goes inline") {
  std::string lines;
  for (int i = 2; i <= 800; ++i) lines += "value_" + std::to_string(i) + " = 1\n";
  rig::World world(rig::Files{{"src/cart.py", "first = 1\n" + lines}});
  const auto opened = world.repo.open_pull({.files = {{"src/cart.py", "first = 2\n" + lines}}});
  world.models.script("", "findings",
                      {reply::answer({{"findings", {cart_blocker(3, "Near"), cart_blocker(788, "Far away")}}})});
  world.step(opened).expect();
  const auto& review = world.repo.pull(opened.number).reviews.at(0);
  REQUIRE(review.comments.size() == 1);
  CHECK(review.comments[0].line == 3);
  CHECK(rig::contains(review.body.substr(review.body.find('\n')), "Far away"));
}

TEST_CASE("65 long findings and a throttled post still make one review, bought once") {
  std::string code;
  std::vector<rig::Json> findings;
  for (int i = 1; i <= 65; ++i) {
    const auto name = "step_" + std::to_string(i);
    code += name + "()\n";
    findings.push_back(cart_blocker(i, (i == 65 ? "The blocker in " : "A doubt about ") + name));
    findings.back().update({{"severity", i == 65 ? "blocker" : "warning"}, {"body", name + std::string(1900, '.')}});
  }
  Story story({.files = {{"src/cart.py", code}}});
  story.raise(findings);
  story.github.server.inject(request_to("POST", "/reviews"), {.status = 429, .retry_after = 0});
  story.step(story.opened).expect();
  const auto calls = story.models.calls().size();
  story.step(story.opened).expect();
  REQUIRE(story.pull().reviews.size() == 1);
  const auto body = story.pull().reviews[0].body.substr(story.pull().reviews[0].body.find('\n'));
  CHECK(body.find("The blocker in") < body.find("A doubt about"));
  CHECK(story.models.calls().size() == calls);
}

TEST_CASE("a review that GitHub stores without saying so is not posted twice") {
  Story story;
  const auto fault = GENERATE(standin::Fault{.status = 502, .act = true}, standin::Fault{.drop = true, .act = true});
  story.github.server.inject(request_to("POST", "/reviews"), fault);
  story.step(story.opened).expect();
  CHECK(story.pull().reviews.size() == 1);
  CHECK(story.status() == "success");
}

TEST_CASE("an old head shown once after a push is not reviewed") {
  Story story;
  const auto pushed = story.repo.push(story.number, {{"src/cart.py", "total = None\n"}});
  story.pull().stale_reads = 1;
  story.step(pushed).expect();
  REQUIRE(story.pull().reviews.size() == 1);
  CHECK(story.pull().reviews[0].commit == pushed.sha);
}

TEST_CASE("a push during the review voids it, and the new head is reviewed in the same job") {
  Story story;
  std::once_flag pushed;
  story.models.script_with("", "findings", [&](const auto&) {
    std::call_once(pushed, [&] { story.repo.push(story.number, {{"src/cart.py", "total = None\n"}}); });
    return reply::answer();
  });
  story.step(story.opened).expect();
  REQUIRE(story.pull().reviews.size() == 1);
  CHECK(story.pull().reviews[0].commit == story.pull().head);
  CHECK(story.repo.status(story.opened.sha).value_or(standin::gh::Status{}).state != "success");
}

TEST_CASE("junk from a model is posted as incomplete, and a repeat of the event waits") {
  Story story;
  story.models.script("codex", "", {reply::text("LGTM")});
  CHECK(story.step(story.opened).expect(3).outputs.at("verdict") == "incomplete");
  CHECK(story.status() != "success");
  const auto calls = story.models.calls().size();
  story.step(story.opened);
  CHECK(story.models.calls().size() == calls);

  story.models.script("codex", "", {reply::answer()});
  story.run({"review", "--pr", "1"}).expect();
  CHECK(story.status() == "success");
  CHECK(story.models.calls().size() == calls + 1);
}

TEST_CASE("a review past the cost cap is refused in the open, with no call") {
  Story story;
  story.configure("[review]\nmax_cost = 0.0001\n");
  CHECK(story.step(story.opened).expect(3).says("max_cost"));
  CHECK(story.models.calls().empty());
  CHECK(rig::contains(story.pull().reviews.at(0).body, "max_cost"));
  CHECK(story.status() != "success");
  CHECK(story.explain()["phase"] == "needs-person");
}

TEST_CASE("a pull request cannot set its own configuration") {
  Story story(
      {.files = {{"src/cart.py", "total = None\n"}, {".github/countersign.toml", "[review]\nexclude = ['src/']\n"}}});
  story.step(story.opened).expect();
  CHECK(story.models.calls("codex").at(0).mentions("total = None"));
}

TEST_CASE("the receipt is found behind 250 comments and reviews") {
  Story story;
  story.approve_and_pass();
  for (int i = 0; i < 125; ++i) {
    story.repo.comment(story.number, "Nice", "stranger");
    story.repo.review(story.number, "COMMENT", "Nice", "stranger");
  }
  CHECK(story.phase_after(story.opened) == "approved");
  CHECK(story.models.calls().size() == 2);
}

TEST_CASE("others' text and secrets stay out of posts and logs") {
  Story story({.title = "@everyone <b> $(id)"});
  const auto key = standin::ModelServer::key("claude");
  story.raise({cart_blocker(2, "@everyone <!-- x --> " + key + "\n::error::boom")});
  const auto result = story.step(story.opened).expect();
  const auto& review = story.pull().reviews.at(0);
  for (const auto& text : {review.body, review.comments.at(0).body, result.summary, result.out, result.err}) {
    CHECK_FALSE(rig::contains(text, key));
    CHECK_FALSE(rig::contains(text, "\n::error::"));
  }
  CHECK_FALSE(rig::contains(review.comments[0].body, "@everyone"));
  CHECK_FALSE(rig::contains(review.comments[0].body, "<!-- x"));
}

TEST_CASE("a dry run estimates, and writes and spends nothing") {
  Story story;
  CHECK(story.step(story.opened, {"--dry-run"}).expect().says("Would review 1 file"));
  CHECK(story.github.server.count(standin::is_write) == 0);
  CHECK(story.models.calls().empty());
}

TEST_CASE("review --pr finds the repository from a depth-1 clone's origin") {
  Story story;
  story.clone({"--depth", "1"});
  story.raise({cart_blocker()});
  const auto result = story.run({"review", "--pr", "1", "--format", "json"}, {.env = {{"GITHUB_REPOSITORY", ""}}});
  CHECK(result.expect(1).json()["verdict"] == "request-changes");
  CHECK(story.pull().reviews.size() == 1);
}

TEST_CASE("a review fetches tips and no history") {
  rig::World world;
  for (int i = 0; i < 20; ++i) {
    std::string noise;
    std::minstd_rand random(i + 1);
    while (noise.size() < 20'000) noise += std::to_string(random());
    world.repo.commit("main", {{"old.txt", noise}});
  }
  world.repo.commit("main", {{"old.txt", std::nullopt}});
  const auto opened = world.repo.open_pull();
  world.repo.commit("main", {{"README.md", "# Moved on\n"}});
  world.step(opened).expect();
  std::size_t fetched = 0;
  for (const auto& exchange : world.github.server.log(standin::is_git)) fetched += exchange.response.body.size();
  CHECK(fetched < 10'000);
  CHECK_FALSE(world.models.calls().at(0).mentions("Moved on"));
}
