#include <catch2/generators/catch_generators.hpp>

#include "scenarios/tickets/ticket_world.hpp"

namespace {

struct GuardedWorld : TicketWorld {
  explicit GuardedWorld(const std::string& coordination = "local")
      : TicketWorld({{"enabled", true}, {"coordination", coordination}, {"checks", {"test ! -f lint-fails # lint"}}}) {
    env.erase("COUNTERSIGN_REVIEWER_TOKEN");
  }
  rig::Result delivery(const std::string& command, rig::Args flags = {}) const {
    flags.insert(flags.begin(), {"delivery", command, "T-042"});
    return run(flags);
  }
  rig::Json record(const std::string& command = "status") const {
    return delivery(command, {"--format", "json"}).expect().json();
  }
  rig::Result report(const std::string& text) const {
    rig::write_file(dir / "qa.json", text);
    return delivery("qa", {"--report", dir / "qa.json"});
  }
};

}  // namespace

TEST_CASE("guarded delivery keeps QA, review and CI apart, and closes only on acceptance and closure") {
  GuardedWorld world;
  world.repo->ci = nullptr;
  world.go({"--auto-merge"}).expect(2);
  CHECK(world.go().expect().says("A person merges"));
  auto record = world.record();
  CHECK(record["state"] == "submitted");
  CHECK(record["qa"]["verdict"] == "PASS");
  CHECK(record["qa"]["head"] == world.repo.pull(1).head);
  CHECK(record["pull"]["review"] == "none");
  CHECK(record["pull"]["ci"] == "none");
  CHECK(world.repo.pull(1).reviews.empty());
  CHECK(world.repo.tip("countersign/delivery").empty());

  world.repo.review(1, "APPROVE", "Fine", "stranger");
  world.repo.pass_ci(1);
  record = world.record("sync");
  CHECK(record["pull"]["review"] == "none");
  CHECK(record["pull"]["ci"] == "passed");
  world.repo.review(1, "APPROVE", "Fine", "reviewer");
  CHECK(world.record("sync")["pull"]["review"] == "approved");
  world.delivery("accept", {"--evidence", "too early"}).expect(3);

  world.repo.merge(1);
  CHECK(world.go({"--resume"}).expect().says("awaiting-acceptance"));
  CHECK(world.status() == "review");
  world.delivery("close", {"--evidence", "merged"}).expect(3);
  world.run({"ticket", "set-status", "T-042", "done"}).expect(2);
  world.delivery("accept", {"--evidence", "right on staging", "--dry-run"}).expect();
  CHECK(world.record()["state"] == "awaiting-acceptance");
  world.delivery("accept", {"--evidence", "right on staging"}).expect();
  world.delivery("close", {"--evidence", "released in 1.4"}).expect();
  world.check_landed();
  CHECK(rig::contains(world.tickets("archive.json")[0]["evidence"].get<std::string>(), "right on staging"));
  CHECK(world.models.calls("codex").size() == 1);
}

TEST_CASE("failed QA and failed acceptance each reopen repair on the same ticket") {
  GuardedWorld world;
  world.review_strictly();
  world.developer("echo wrong total > cart.txt");
  CHECK(world.go().expect(1).says("The total is wrong"));
  CHECK(world.status() == "in-progress");
  world.models.forget_calls();
  world.go({"--resume"}).expect(1);
  CHECK(world.models.calls().empty());
  CHECK(world.repo->pulls.empty());

  world.developer("echo total > cart.txt");
  world.go({"--resume", "--rework"}).expect();
  world.repo.merge(1);
  world.delivery("acceptance-failed", {"--evidence", "tax is missing"}).expect();
  CHECK(world.status() == "in-progress");

  world.developer("echo tax >> cart.txt");
  world.go({"--resume", "--rework"}).expect();
  CHECK(rig::contains(world.log("prompts"), "tax is missing"));
  CHECK(world.repo.file(world.repo.pull(2).head, "cart.txt") == "total\ntax\n");
  CHECK(world.record()["pull"]["number"] == 2);
}

TEST_CASE("QA is void after a change to the ticket, or a commit that it did not see") {
  GuardedWorld world;
  world.models.script("", "findings", {standin::reply::text("PASS")});
  CHECK(world.go().expect(3).says("not a pass"));
  CHECK(world.record()["state"] == "reviewable");
  world.models.script("", "findings", {standin::reply::answer()});
  world.go({"--resume"}).expect();
  const auto first = world.record()["qa"];

  world.edit_ticket({{"desc", "Sum the prices, with tax."}});
  world.go({"--resume"}).expect();
  CHECK(world.record()["qa"]["contract"] != first["contract"]);

  const auto pushed = world.repo.push(1, {{"note.txt", "Unseen\n"}});
  world.repo.merge(1, "maintainer", "merge");
  world.delivery("accept", {"--evidence", "works"}).expect(3);
  world.go({"--resume"}).expect();
  CHECK(world.record()["qa"]["head"] == pushed.sha);
  CHECK(world.models.calls().back().mentions("Unseen"));
  world.delivery("accept", {"--evidence", "works"}).expect();
}

TEST_CASE("a delivery can be driven by its commands, and only a whole report for its commit passes") {
  GuardedWorld world;
  CHECK(world.delivery("claim").expect().says(world.worktree().path.string()));
  const std::string attempt =
      world.delivery("dispatch", {"--agent", "claude", "--format", "json"}).expect().json()["dispatch"]["attempt"];
  CHECK(world.delivery("dispatch-ack", {"--attempt", attempt, "--process", "a terminal"}).expect().says("running"));
  world.worktree().commit({{"cart.txt", "total\n"}, {"lint-fails", ""}});
  world.delivery("handoff").expect(3);
  world.delivery("dispatch-stop", {"--attempt", attempt, "--evidence", "it exited"}).expect();
  CHECK(world.delivery("handoff").expect(3).says("the checks fail"));
  world.worktree().commit({{"lint-fails", std::nullopt}});
  const auto record = world.record("handoff");
  world.delivery("submit").expect(3);

  const rig::Json good{{"verdict", "PASS"},   {"head", record["head"]}, {"contract", record["contract"]},
                       {"reviewer", "codex"}, {"summary", "Checked."},  {"defects", rig::Json::array()}};
  world.delivery("qa", {"--report", "missing.json"}).expect(2);
  world.report("PASS").expect(2);
  for (const rig::Json& flaw : rig::Json::parse(R"([{"verdict": null}, {"verdict": "OK"}, {"defects": ["a crash"]},
                                                    {"contract": "other"}, {"reviewer": "Claude"}])")) {
    rig::Json flawed = good;
    flawed.merge_patch(flaw);
    CHECK(world.report(flawed.dump()).exit_code >= 2);
  }
  CHECK(world.record()["state"] == "reviewable");
  world.report(good.dump()).expect();
  CHECK(world.record("submit")["state"] == "submitted");
  CHECK(world.repo.pull(1).head == record["head"]);
}

TEST_CASE("a dispatch of unknown fate blocks every clone until there is evidence that it stopped", "[signals]") {
  GuardedWorld world("git");
  const auto child = world.dir / "child";
  world.developer("sleep 600 > /dev/null 2>&1 & echo $! > " + child.string() + "; wait");
  const auto killed = world.start({"run", "T-042"});
  rig::wait_until(
      [&] { return !killed->running() || (world.developer_runs() == 1 && world.record()["state"] == "running"); });
  rig::wait_until([&] { return world.log("child").ends_with('\n'); });
  killed->signal();
  killed->wait();
  const rig::Args evidence{"--attempt", world.record()["dispatch"]["attempt"], "--evidence", "no such process"};
  CHECK(world.delivery("dispatch-stop", evidence).expect(3).says("still running"));
  ::kill(std::stoi(world.log("child")), SIGKILL);
  CHECK(world.go({"--resume"}).expect(1).says("dispatch-stop"));

  const auto first_clone = world.cwd;
  world.checkout.git({"worktree", "remove", "--force", world.worktree().path});
  world.checkout = world.clone();
  CHECK(world.go().expect(1).says("is claimed by"));
  world.delivery("transfer", {"--evidence", "agreed"}).expect(3);
  world.delivery("dispatch-stop", evidence).expect();
  world.delivery("transfer", {"--evidence", "agreed"}).expect();
  world.developer("echo total > cart.txt");
  world.go({"--resume"}).expect();
  CHECK(world.run({"run", "T-042", "--resume"}, {.cwd = first_clone}).expect(1).says("is claimed by"));
  CHECK(world.developer_runs() == 2);
  CHECK(world.repo->pulls.size() == 1);
}

TEST_CASE("asking again does not get a commit past QA") {
  GuardedWorld world;
  const bool disputed = GENERATE(true, false);
  const rig::Json blocker{
      {"path", "cart.txt"}, {"line", 1}, {"quote", disputed ? "not there" : "total"}, {"title", "Wrong"}};
  world.models.script("", "findings", {standin::reply::answer({{"findings", {blocker}}})});
  world.go().expect(1);
  world.models.script("", "findings", {standin::reply::answer()});
  if (!disputed) world.worktree().git({"commit", "-q", "--amend", "-m", "Reworded"});
  world.go({"--resume"}).expect(1);
  CHECK(world.record()["qa"]["verdict"] == (disputed ? "BLOCKED" : "FAIL"));
  CHECK(world.models.calls().size() == 1);
}

TEST_CASE("QA does not pass the last commit alone of a change that was fast-forwarded") {
  GuardedWorld world;
  world.go().expect();
  world.repo.push(1, {{"unseen.txt", "Unseen\n"}});
  const auto last = world.repo.push(1, {{"note.txt", "Harmless\n"}});
  world.repo.merge(1, "maintainer", "merge");
  world.repo->pulls.at(1).merge_commit = last.sha;
  rig::git(world.repo->path, {"update-ref", "refs/heads/main", last.sha});
  CHECK(world.go({"--resume"}).expect(3).says("QA cannot read all of it"));
  CHECK(world.record()["state"] == "reviewable");
}
