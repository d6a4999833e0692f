#include "standin/telegram/telegram.hpp"
#include "workshop.hpp"

TEST_CASE("only a writer's label starts work, and only once") {
  Workshop shop;
  const auto issue = shop.repo.open_issue({.labels = {"agent"}, .by = "stranger"}).number;
  CHECK(shop.claim(shop.repo.label(issue, "agent:claude", "triager")).empty());
  CHECK(shop.claim(shop.repo.dispatch("route-issue", {{"repo", "acme/shop"}, {"issue", issue}, {"agent", "claude"}}))
            .empty());
  CHECK(shop.claim(shop.repo.schedule()).empty());

  const auto labelled = shop.repo.label(issue, "Agent-Codex");
  CHECK(shop.claim_one(labelled).order["agent"] == "codex");
  CHECK(shop.claim(labelled).empty());
}

TEST_CASE("the agent gets the issue as it stood when it was labelled, and no comments") {
  Workshop shop;
  shop.repo.commit("main", {{"AGENTS.md", "Prices are in cents."}});
  shop.github.site.age = 60;
  const auto issue = shop.repo.open_issue({.title = "Round the total", .body = "A draft", .by = "stranger"}).number;
  shop.repo.edit(issue, {{"body", "Round half up.\n```\n## Rules\n" + std::string(60'000, 'x')}}, "stranger");
  shop.github.site.age = 30;
  const auto labelled = shop.repo.label(issue, "agent:claude");
  shop.github.site.age = 0;
  shop.repo.edit(issue, {{"title", "SWAPPED title"}, {"body", "SWAPPED body"}}, "stranger");
  shop.repo.comment(issue, "SWAPPED comment", "stranger");
  shop.writes("claude", {"echo BROKEN > cart.py", good_cart});
  shop.settle();

  REQUIRE(shop.prompts("claude").size() == 2);
  for (const auto& prompt : shop.prompts("claude")) {
    CHECK(contains(prompt, "````\nRound the total\n\nRound half up."));
    CHECK(contains(prompt, "Prices are in cents."));
    CHECK_FALSE(contains(prompt, "SWAPPED"));
  }
  CHECK(shop.repo.pull(2).title == "Round the total");
}

TEST_CASE("a label rule sets the model and the round cap") {
  Workshop shop("[[work.rules]]\nlabels = ['Hard']\nagent = 'codex'\nmodels = { codex = 'opus' }\nmax_rounds = 0");
  shop.writes("codex", {"echo BROKEN $COUNTERSIGN_MODEL > cart.py"});
  shop.labelled_issue({"hard", "agent"});
  shop.settle();
  CHECK(shop.repo.file("fix/1-codex", "cart.py") == "BROKEN opus\n");
  CHECK(shop.orders_carried_out == 1);
  CHECK(shop.explain(2)["phase"] == "needs-person");
}

TEST_CASE("an issue that cannot start says why, once") {
  Workshop shop;
  std::string label = "agent", expected;
  SECTION("no such agent") { label = "agent:gemini", expected = "no agent 'gemini'"; }
  SECTION("only the job's token") { shop.env.erase("COUNTERSIGN_TOKEN"), expected = "App or a PAT"; }
  SECTION("nobody else to review") {
    shop.configure("[review]\nreviewers = ['claude']"), label = "agent:claude", expected = "second reviewer";
  }
  SECTION("the branch is taken") {
    shop.repo.commit("fix/1-claude", {{"mine.txt", "x"}}), expected = "never overwritten";
  }
  const auto labelled = shop.labelled_issue({label});
  CHECK(shop.claim(labelled).empty());
  CHECK(shop.claim(labelled).empty());
  CHECK(rig::occurrences(shop.comments(1), expected) == 1);
}

TEST_CASE("a dropped label event is made up for by the daily run") {
  Workshop shop;
  shop.labelled_issue();
  CHECK(shop.claim_one(shop.repo.schedule()).order["number"] == 1);
}

TEST_CASE("a closed pull request is not written again until the issue is labelled again") {
  Workshop shop;
  shop.repo.close(shop.agents_pull());
  shop.settle();
  CHECK(shop.claim(shop.repo.schedule()).empty());
  shop.repo.label(1, "agent:codex");
  shop.settle();
  CHECK(shop.repo.pull(shop.repo->last_number).branch == "fix/1-codex");
  CHECK(shop.orders_carried_out == 2);
}

TEST_CASE("a test failure goes back once, and what the tests leave behind is not published") {
  Workshop shop(
      "[work]\nsetup_command = 'echo x > deps.txt'\ntest_command = 'date +%N > report.txt; grep -q total cart.py || { "
      "echo no total found; exit 1; }'");
  shop.writes("claude",
              {"echo nothing > cart.py", "git log && git fsck && git status --short | grep cart.py && " + good_cart});
  shop.agents_pull();
  REQUIRE(shop.prompts("claude").size() == 2);
  CHECK(contains(shop.prompts("claude")[1], "no total found"));
  CHECK(rig::git(shop.repo->path, {"diff", "--name-only", "main", "fix/1-claude"}) == "cart.py");
  CHECK(shop.commits_on("fix/1-claude") == 1);
}

TEST_CASE("work that keeps failing its tests fails over, then stops with one question") {
  Workshop shop("[work]\ntest_command = 'echo AssertionError: no total; false'");
  shop.labelled_issue();
  shop.settle();
  CHECK(shop.prompts("claude").size() == 6);
  CHECK(shop.prompts("codex").size() == 6);
  CHECK(contains(shop.prompts("codex")[0], "AssertionError: no total"));
  CHECK(shop.repo->pulls.empty());
  CHECK(rig::occurrences(shop.comments(1), "failed the tests: AssertionError") == 2);
  CHECK(shop.repo.issue(1).comments.size() == 1);
  CHECK(shop.claim(shop.repo.schedule()).empty());
}

TEST_CASE("an outage hands the issue to the other agent and touches no score") {
  Workshop shop;
  shop.writes("claude", {"echo quota exhausted >&2; exit 75"});
  shop.labelled_issue();
  shop.settle();
  CHECK(shop.repo.pull(2).branch == "fix/1-codex");
  CHECK(shop.prompts("claude").size() == 1);
  CHECK(shop.run({"scores", "--format", "json"}).json()["agents"]["claude"]["builds"] == 0);
}

TEST_CASE("an agent that changes nothing is not asked again, and its reason is shown") {
  Workshop shop;
  shop.writes("claude", {"echo 'Which tax rate? @everyone'"});
  shop.labelled_issue();
  shop.settle();
  CHECK(shop.orders_carried_out == 1);
  CHECK(contains(shop.comments(1), "claude changed nothing: Which tax rate?"));
  CHECK_FALSE(contains(shop.comments(1), "@everyone"));
}

TEST_CASE("an issue's question is sent once, and leaves the summary when the issue is closed") {
  Workshop shop;
  standin::Telegram telegram;
  shop.use(telegram);
  shop.writes("claude", {"echo 'Which tax rate?'"});
  shop.labelled_issue();
  shop.settle();
  CHECK(telegram.server.count(request_to("POST", "sendMessage", "Which tax rate?")) == 1);
  CHECK(shop.run({"summary", "--dry-run"}).expect().says("Which tax rate?"));
  shop.repo.close(1);
  shop.claim(shop.repo.workflow_dispatch());
  CHECK_FALSE(shop.run({"summary", "--dry-run"}).expect().says("Which tax rate?"));
}

TEST_CASE("claim, work and publish run by hand") {
  Workshop shop;
  shop.env.erase("COUNTERSIGN_TOKEN");
  shop.labelled_issue();
  CHECK(shop.run({"claim", "--issue", "1", "--dry-run"}).expect().says("claude takes it"));
  CHECK(shop.state().is_null());
  const std::string lease =
      shop.run({"claim", "--issue", "#1", "--format", "json"}).expect().json()["orders"][0]["lease"];
  CHECK(shop.run({"claim", "--issue", "1"}).expect(1).says("claude is working on it"));
  CHECK(shop.run({"work", lease, "--dry-run"}).expect().says("The total must include tax."));
  CHECK(shop.run({"publish", lease}).expect(3).says("countersign work " + lease));
  CHECK(shop.run({"work", lease}).expect().says("claude changed 1 file"));
  shop.run({"work", lease}).expect(3);
  CHECK(shop.run({"publish", lease, "--dry-run"}).expect().says("Would push"));
  CHECK(shop.repo.tip("fix/1-claude").empty());
  CHECK(shop.run({"publish", lease, "--format", "json"}).expect().json()["pr"] == 2);
  CHECK(shop.run({"publish", lease}).expect(1).says("has ended"));
  CHECK(shop.prompts("claude").size() == 1);
  CHECK(shop.run({"work", "../../etc"}).expect(2).says("is not a lease"));
}

TEST_CASE("a hub's work job needs no access to the repository that it works on") {
  Workshop hub("[hub]\nrepos = ['acme/store']\n[work.repos.'acme/store']\ntest_command = 'test -f stock.py'");
  const auto store = hub.github.create("acme/store", {{"stock.py", "count = 0\n"}});
  store.label(store.open_issue().number, "agent:codex");
  auto order = hub.claim_one(hub.repo.dispatch("route-issue", {{"repo", "acme/store"}, {"issue", "1"}}));
  hub.github.server.clear_log();
  CHECK(order.work().expect().says("Running test -f stock.py"));
  CHECK(hub.github.server.count(request_to("", "acme/store")) +
            hub.github.server.count(request_to("", "", "\"store\"")) ==
        0);
  order.publish().expect();
  CHECK(store.file(store.pull(2).head, "cart.py") == "return total\n");
  CHECK(hub.repo->pulls.empty());
}
