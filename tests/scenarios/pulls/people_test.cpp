#include "story.hpp"

TEST_CASE("a writer's dismissal settles a dispute, in a receipt, with no model call") {
  Story story({.labels = {merge_label}});
  story.raise({cart_blocker()}, "codex");
  story.models.script(
      "claude", "rulings",
      {reply::answer({{"rulings", {{{"number", 1}, {"ruling", "reject"}, {"argument", "Zero is fine."}}}}})});
  story.models.script(
      "codex", "replies",
      {reply::answer({{"replies", {{{"number", 1}, {"decision", "keep"}, {"argument", "It is not."}}}}})});
  story.repo.pass_ci(story.number);
  CHECK(story.phase_after(story.opened) == "needs-person");
  const auto id =
      story.run({"review", "--pr", "1", "--format", "json"}).expect(1).json()["findings"][0]["id"].get<std::string>();
  const auto calls = story.models.calls().size();

  story.step(story.repo.comment(story.number, "/dismiss " + id + " fine", "stranger")).expect();
  CHECK_FALSE(story.pull().merged());
  story.step(story.repo.comment(story.number, "  /Dismiss " + id + " callers expect an int\r\n")).expect();
  CHECK(story.pull().merged());
  CHECK(rig::contains(story.pull().reviews.back().body, "callers expect an int"));
  CHECK(story.models.calls().size() == calls);
}

TEST_CASE("a review posted with a person's token is no receipt for the workflows") {
  Story story({.labels = {merge_label}});
  story.run({"review", "--pr", "1"}).expect();
  story.raise({cart_blocker()});
  CHECK(story.step(story.repo.pass_ci(story.number)).expect().outputs.at("verdict") == "request-changes");
}

TEST_CASE("a hold stops everything until a writer resumes") {
  Story story({.labels = {merge_label}});
  story.repo.comment(story.number, "/hold");
  CHECK(story.phase_after(story.repo.pass_ci(story.number)) == "ignored");
  CHECK(story.phase_after(story.repo.comment(story.number, "/resume", "stranger")) == "ignored");
  CHECK(story.models.calls().empty());
  CHECK(story.phase_after(story.repo.comment(story.number, "/resume")) == "done");
}

TEST_CASE("REWORK from someone who cannot write does nothing") {
  Story story({.branch = "fix/1-claude"});
  story.use_pat();
  story.approve_and_pass();
  const auto result = story.step(story.repo.comment(story.number, "REWORK", "stranger")).expect();
  CHECK(result.outputs.at("phase") == "approved");
  CHECK_FALSE(result.outputs.contains("work"));
}

TEST_CASE("a fork is reviewed only at the commit that a writer names") {
  Story story({.by = "stranger", .fork = true});
  CHECK(story.step(story.opened).expect().says("/review"));
  story.step(story.repo.pass_ci(story.number)).expect();
  story.step(story.repo.comment(story.number, "/review")).expect();
  story.step(story.repo.comment(story.number, "/review " + story.pull().head, "stranger")).expect();
  CHECK(story.models.calls().empty());

  story.step(story.repo.comment(story.number, "/review " + story.pull().head)).expect();
  CHECK(story.status() == "success");
  story.repo.push(story.number, {{"late.py", "x = 1\n"}}, "More", "stranger");
  story.step(story.repo.pass_ci(story.number)).expect();
  CHECK(story.pull().reviews.size() == 1);
}

TEST_CASE("/review runs once, however often it is delivered") {
  Story story;
  story.approve_and_pass();
  const auto asked = story.repo.comment(story.number, "/review");
  for (int i = 0; i < 2; ++i) story.step(asked).expect();
  CHECK(story.pull().reviews.size() == 2);
}

TEST_CASE("an exhausted budget pauses before any spend, and says so") {
  Story story;
  story.configure("[budget]\nper_day = 0.0001\n");
  CHECK(story.phase_after(story.opened) == "paused");
  CHECK(story.models.calls().empty());
  CHECK(rig::contains(story.explain()["reason"].get<std::string>(), "budget"));
}

TEST_CASE("models that cost nothing still count against the budget in attempts") {
  Story story;
  story.configure(
      "[review]\nmax_cost = 0\n[budget]\nattempts_per_day = 1\n"
      "[agents.claude]\nprices = {input = 0, output = 0}\n[agents.codex]\nprices = {input = 0, output = 0}\n");
  story.step(story.opened).expect();
  CHECK(story.phase_after(story.repo.push(story.number, {{"late.py", "x = 1\n"}})) == "paused");
  CHECK(story.models.calls().size() == 2);
}

TEST_CASE("explain writes nothing") {
  Story story;
  const auto result = story.run({"explain", "--pr", "#1"}).expect();
  CHECK(result.says("Phase:   review"));
  CHECK(story.github.server.count(standin::is_write) == 0);
  CHECK(story.run({"explain", "--pr", "99"}).expect(2).says("99"));
}
