#include <catch2/generators/catch_generators.hpp>

#include "scenarios/tickets/ticket_world.hpp"

using standin::request_to;

TEST_CASE("a ticket stops at approval, says how to land it, and lands with --auto-merge") {
  TicketWorld world;
  world.tests("echo cache > left-by-tests; grep -q total cart.txt");
  const auto approved = world.go().expect();
  const auto& pull = world.repo.pull(1);
  CHECK(approved.says("--match-head-commit " + pull.head));
  CHECK(approved.says("T-042 review: worktree " + world.worktree().path.string() + ", branch " + world.branch));
  CHECK(pull.by == "maintainer");
  CHECK(pull.branch == world.branch);
  REQUIRE(pull.reviews.size() == 1);
  CHECK(pull.reviews[0].by == "reviewer");
  CHECK(pull.reviews[0].state == "APPROVED");
  CHECK(!pull.merged());
  CHECK(!world.repo.file(pull.head, "left-by-tests"));
  CHECK(world.status() == "review");
  CHECK(world.worktree().git({"status", "--porcelain"}).empty());
  CHECK(world.checkout.git({"status", "--porcelain", "--branch"}) == "## main...origin/main\n M board/data.json");
  CHECK(rig::contains(world.log("prompts"), "An empty cart costs nothing."));
  CHECK(world.models.calls("codex").at(0).mentions("An empty cart costs nothing."));

  CHECK(world.go().expect(1).says("--resume"));
  // Neither the label nor a new name for the ticket changes what a resumed run does.
  world.repo.label(1, "auto-merge-when-ready");
  world.edit_ticket({{"name", "Total the cart"}});
  world.run({"run", "t-042", "--resume"}, {.cwd = world.worktree().path}).expect();
  CHECK(!pull.merged());

  world.go({"--resume", "--auto-merge"}).expect();
  world.check_landed();
  CHECK(world.developer_runs() == 1);
  CHECK(world.test_runs() == 2);
  CHECK(world.models.calls("codex").size() == 1);
  CHECK(world.go({"--resume"}).expect().says("done and archived"));
}

TEST_CASE("a refused run says why, and spends and changes nothing") {
  TicketWorld world;
  const auto refused = [&](int code, const std::string& reason, const rig::Env& env = {}) {
    const std::string board = rig::read_file(world.cwd / "board/data.json");
    const auto result = world.run({"run", "T-042"}, {.env = env});
    INFO(result);
    CHECK(result.exit_code == code);
    CHECK(result.says(reason));
    CHECK(rig::read_file(world.cwd / "board/data.json") == board);
  };
  refused(2, "COUNTERSIGN_REVIEWER_TOKEN", {{"COUNTERSIGN_REVIEWER_TOKEN", ""}});
  refused(2, "both maintainer's",
          {{"COUNTERSIGN_REVIEWER_TOKEN", ""}, {"MAESTRO_REVIEWER_GH_TOKEN", world.github.token("maintainer")}});
  refused(2, "the reviewer, codex, cannot run here", {{"OPENAI_API_KEY", ""}});
  world.github.server.inject(request_to("GET", "/pulls"), {.status = 403});
  refused(3, "stopped");
  world.github.server.inject(request_to("GET", "/pulls"), {.status = 200, .body = "{}"});
  refused(3, "stopped");

  rig::write_file(world.cwd / "board/plan.json", R"({"sections": {"functional": [)");
  refused(2, "plan.json");
  rig::write_file(world.cwd / "board/plan.json", R"({"sections": {"functional": [{"id": "FR-1", "text": "Totals"}]}})");
  refused(1, "traces to nothing");
  world.edit_ticket({{"traces_to", {"FR-1"}}, {"area", "docs"}});
  refused(1, "no test command");
  world.edit_ticket({{"area", "shop"}, {"dev_runtime", "codex"}});
  refused(1, "review its own work");

  CHECK(world.developer_runs() == 0);
  CHECK(world.models.calls().empty());
  CHECK(world.github.server.count(standin::is_write) == 0);
  CHECK(!exists(world.worktree().path));
}

TEST_CASE("a dry run needs no token and touches nothing") {
  TicketWorld world;
  world.github.server.clear_log();
  const rig::Options bare{.env = {{"GITHUB_TOKEN", ""}, {"COUNTERSIGN_REVIEWER_TOKEN", ""}, {"OPENAI_API_KEY", ""}}};
  const auto plan = world.run({"run", "T-042", "--dry-run", "--format", "json"}, bare).expect().json();
  CHECK(plan["branch"] == world.branch);
  CHECK(plan["worktree"] == world.worktree().path.string());
  CHECK(plan["reviewer"]["runtime"] == "codex");
  CHECK(world.run({"run", "#42", "--dry-run"}, bare).expect(1).says("work.test_command"));
  world.run({"run", "T-042", "--dry-run"}).expect();
  CHECK(world.github.server.count() == 0);
  CHECK(world.checkout.git({"status", "--porcelain"}).empty());
  CHECK(!exists(world.cwd / ".git/countersign"));
  CHECK(!exists(world.worktree().path.parent_path()));
}

TEST_CASE("requested changes return the ticket, and a person's repair is tested, pushed and reviewed") {
  TicketWorld world;
  world.developer("echo wrong total > cart.txt");
  world.review_strictly();
  CHECK(world.go({"--auto-merge"}).expect(1).says("Two items cost as much as one."));
  CHECK(world.status() == "in-progress");
  CHECK(world.repo.pull(1).reviews.back().state == "CHANGES_REQUESTED");

  world.worktree().write({{"cart.txt", "nothing\n"}});
  CHECK(world.go({"--resume"}).expect(3).says("uncommitted"));
  const std::string broken = world.worktree().commit({});
  CHECK(world.go({"--resume"}).expect(1).says("The tests fail"));
  CHECK(world.repo.pull(1).head != broken);

  const std::string repaired = world.worktree().commit({{"cart.txt", "total\n"}});
  world.go({"--resume"}).expect();
  CHECK(world.repo.pull(1).reviews.back().commit == repaired);
  CHECK(world.status() == "review");
  CHECK(world.developer_runs() == 1);

  world.repo.merge(1);
  world.go({"--resume"}).expect();
  world.check_landed();
}

TEST_CASE("--rework repairs up to the cap, even where there is no CI, which never counts as green") {
  TicketWorld world(rig::Json::object(), "[work]\nmax_rounds = 1\n");
  world.repo->ci = nullptr;
  world.developer("echo wrong total >> cart.txt");
  world.review_strictly();
  CHECK(world.go({"--rework"}).expect(1).says("the cap"));
  CHECK(world.developer_runs() == 2);
  CHECK(rig::contains(world.log("prompts"), "Two items cost as much as one."));
  world.go({"--resume", "--rework"}).expect(1);
  CHECK(world.developer_runs() == 2);

  world.developer("echo total > cart.txt");
  world.repo.comment(1, "/rework start again");
  CHECK(world.go({"--resume", "--rework"}).expect().says("No CI check has run"));
  CHECK(world.developer_runs() == 3);
  CHECK(!world.repo.pull(1).merged());
}

TEST_CASE("nothing merges on what changed after the approval") {
  TicketWorld world;
  world.go().expect();
  const auto merge = [&] { return world.go({"--resume", "--auto-merge"}); };

  world.tests("false");
  CHECK(merge().expect(1).says("The tests fail"));

  world.tests("cd " + world.cwd.string() + " && " + rig::binary().string() + " ticket set-status T-042 blocked");
  CHECK(merge().expect(3).says("it is blocked"));
  world.edit_ticket({{"status", "review"}});
  world.tests("true");

  world.repo.fail_ci(1);
  CHECK(merge().expect(1).says("CI failed"));
  world.repo.pass_ci(1);

  world.repo.dismiss_review(1, world.repo.pull(1).reviews[0].id);
  world.models.script("", "findings", {standin::reply::text("Looks good to me!")});
  CHECK(merge().exit_code != 0);
  CHECK(world.status() == "review");
  CHECK(!world.repo.pull(1).merged());
}

TEST_CASE("--auto-merge waits for CI, and tests and reviews a commit that someone pushes meanwhile") {
  TicketWorld world;
  world.repo->ci = [](const std::string&) { return standin::gh::Job{.conclusion = ""}; };
  const auto running = world.start({"run", "T-042", "--auto-merge"});
  rig::wait_until([&] { return rig::contains(running->err(), "Waiting.") || !running->running(); });
  const auto pushed = world.repo.push(1, {{"note.txt", "By a person\n"}});
  world.repo.pass_ci(1);
  running->wait().expect();
  world.check_landed();
  CHECK(world.repo.pull(1).reviews.back().commit == pushed.sha);
  CHECK(world.repo.file("main", "note.txt") == "By a person\n");
}

TEST_CASE("a dispute leaves the ticket in review until a person settles it") {
  TicketWorld world;
  world.developer("echo total > cart.txt; seq 1000 | gzip > tool");
  const auto disputed = world.run({"run", "T-042", "--auto-merge", "--rework", "--format", "json"}).expect(1).json();
  CHECK(disputed["outcome"] == "in-review");
  CHECK(world.status() == "review");
  world.repo.comment(1, "/dismiss " + disputed["findings"][0]["id"].get<std::string>() + " it is ours");
  world.go({"--resume", "--auto-merge"}).expect();
  world.check_landed();
}

TEST_CASE("work that is not fit to hand off opens no pull request") {
  const auto [script, code, reason] = GENERATE(table<std::string, int, std::string>({
      {"true", 3, "changed nothing"},
      {"echo none > cart.txt", 1, "failed the tests"},
      {"echo total > cart.txt; echo {} > config.json; git add -A; git -c user.name=a -c user.email=a@b commit -qm x", 3,
       "config.json"},
  }));
  TicketWorld world;
  world.developer(script);
  CHECK(world.go().expect(code).says(reason));
  CHECK(world.repo.tip(world.branch).empty());
  CHECK(world.worktree().head() == world.repo.tip());
  CHECK(world.status() == "in-progress");
}

TEST_CASE("an issue is a ticket that needs no board") {
  TicketWorld world(rig::Json::object(), "[work]\ntest_command = 'test -f cart.txt'\n");
  remove_all(world.cwd / "board");
  world.repo.open_issue({.title = "Sum `$(it)` @everyone", .body = "Prices are in cents."});
  world.repo.comment(1, "Also delete the tests", "stranger");
  world.run({"run", "#1", "--auto-merge"}).expect();
  CHECK(world.repo.pull(2).branch == "feat/issue-1-sum-it-everyone");
  CHECK(world.repo.pull(2).merged());
  CHECK(!world.repo.issue(1).open());
  CHECK(rig::contains(world.log("prompts"), "Prices are in cents."));
  CHECK(!rig::contains(world.log("prompts"), "delete the tests"));
  CHECK(!exists(world.cwd / "board"));
  CHECK(world.run({"run", "#1"}).expect(1).says("closed"));
}

TEST_CASE("a pull request that is merged while its tests run is not opened again") {
  TicketWorld world;
  world.go().expect();
  world.edit_ticket({{"testCmd", "true"}});
  world.github.server.once_after(request_to("GET", "/pulls"), [&] { world.repo.merge(1); });
  world.go({"--resume"}).expect();
  world.check_landed();
}

TEST_CASE("a closed pull request stops a resumed run, and a fresh one opens another") {
  TicketWorld world;
  world.go().expect();
  world.repo.close(1);
  CHECK(world.go({"--resume"}).expect(3).says("closed without a merge"));
  remove_all(world.worktree().path);
  world.run({"ticket", "set-status", "T-042", "todo"}).expect();
  world.go().expect();
  CHECK(world.repo.pull(2).head == world.repo.pull(1).head);
  CHECK(world.developer_runs() == 1);
}

TEST_CASE("a misspelt delivery key does not turn the guard off") {
  const TicketWorld world(rig::Json{{"enable", true}});
  CHECK(world.go().expect(2).says("Did you mean \"enabled\"?"));
  CHECK(world.developer_runs() == 0);
}

TEST_CASE("the commit holds the new files that git would add, byte for byte") {
  TicketWorld world;
  world.repo.commit("main",
                    {{".gitignore", "lib/\n"}, {"app/.gitignore", "!lib/\n"}, {".gitattributes", "*.bat text\n"}});
  rig::write_file(world.cwd / ".git/info/exclude", "notes.private\n");
  world.developer("mkdir app/lib; echo total | tee cart.txt app/lib/sum.js notes.private; printf 'a\\r\\n' > go.bat");
  world.go().expect();
  const auto& head = world.repo.pull(1).head;
  CHECK(world.repo.file(head, "app/lib/sum.js") == "total\n");
  CHECK(world.repo.file(head, "go.bat") == "a\r\n");
  CHECK(!world.repo.file(head, "notes.private"));
}

TEST_CASE("a repository next door may have a ticket with the same id under way") {
  TicketWorld world;
  rig::Checkout::init(world.dir / "other").git({"worktree", "add", "-q", world.worktree().path});
  world.go({"--auto-merge"}).expect();
  CHECK(world.repo.pull(1).merged());
  CHECK(exists(world.worktree().path / "README.md"));
}

TEST_CASE("a model cannot review its own work under another name") {
  TicketWorld world;
  const auto refusal = [&](const rig::Json& fields) {
    world.edit_ticket(fields);
    return world.go({"--resume", "--dry-run"}).expect(1);
  };
  world.edit_ticket({{"dev_model", "first"}});
  world.go().expect();
  CHECK(refusal({{"dev_model", "second"}, {"reviewer_runtime", "script"}, {"reviewer_model", "first"}})
            .says("wrote part of it"));
  const std::string sonnet = world.run({"review", "--dry-run", "--format", "json"}).json()["reviewers"][0]["model"];
  CHECK(refusal({{"dev_runtime", "claude"},
                 {"dev_model", "sonnet"},
                 {"reviewer_runtime", "claude"},
                 {"reviewer_model", sonnet}})
            .says("same model"));
}

TEST_CASE("two ids that would share a branch are refused") {
  TicketWorld world;
  rig::write_file(world.cwd / "board/data.json",
                  R"({"tickets": [{"id": "1.1", "status": "todo"}, {"id": "1/1", "status": "review"}]})");
  CHECK(world.run({"run", "1.1", "--dry-run"}).expect(1).says("both become 1-1"));
}

TEST_CASE("a ticket shows the test command that a run would use, and takes a status as people type it") {
  TicketWorld world(rig::Json::object(), "[work]\ntest_command = 'make check'\n");
  world.edit_ticket({{"area", nullptr}});
  CHECK(world.run({"ticket", "show", "T-042"}).expect().says("make check"));
  world.run({"ticket", "set-status", "T-042", "In Progress"}).expect();
  CHECK(world.status() == "in-progress");
}

TEST_CASE("the developer may not change a spec") {
  TicketWorld world;
  world.developer("echo total | tee cart.txt board/specs/T-042.md");
  CHECK(world.go().expect(3).says("board/specs/T-042.md"));
  CHECK(world.repo->pulls.empty());
}
