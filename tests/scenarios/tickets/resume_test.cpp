#include <atomic>
#include <catch2/generators/catch_generators.hpp>

#include "scenarios/tickets/ticket_world.hpp"

namespace {

// Starts a run and kills it once GitHub has acted on the nth matching request, so that the reply is lost.
// False where the run ended first.
bool kill_after_request(TicketWorld& world, const rig::Args& args, const standin::Match& match, int nth) {
  std::atomic<int> seen = 0;
  std::atomic<rig::Process*> victim = nullptr;
  world.github.server.after([&](const standin::Request& request, standin::Response&) {
    if (!match(request) || ++seen != nth) return;
    rig::wait_until([&] { return victim.load() != nullptr; });
    victim.load()->signal();
  });
  const auto process = world.start(args);
  victim = process.get();
  const int code = process->wait().exit_code;
  world.github.server.wait_idle();
  world.github.server.behave();
  return code == 128 + SIGKILL;
}

void resume_and_check(TicketWorld& world) {
  world.go({"--resume", "--rework", "--auto-merge"}).expect();
  world.check_landed();
  CHECK(world.repo.file("main", "cart.txt") == "total\n");
  CHECK(world.repo.pull(1).reviews.back().state == "APPROVED");
  CHECK(world.checkout.git({"worktree", "list", "--porcelain"}).find(".maestro-wt") == std::string::npos);
}

// A shell line that kills countersign, the first time that it runs.
std::string kill_once(const TicketWorld& world, const std::string& signal = "KILL") {
  const std::string pid = (world.dir / "pid").string();
  return "if mkdir " + (world.dir / "killed").string() + " 2>/dev/null; then until [ -s " + pid +
         " ]; do sleep 0.05; done; echo $$ > " + (world.dir / "child").string() + "; kill -" + signal + " $(cat " +
         pid + "); exec sleep 600; fi";
}

rig::Result run_until_killed(const TicketWorld& world, const rig::Args& args) {
  const auto process = world.start(args);
  rig::write_file(world.dir / "pid", std::to_string(process->pid()));
  return process->wait();
}

const rig::Args whole_run{"run", "T-042", "--rework", "--auto-merge"};

}  // namespace

TEST_CASE("a kill at each stage on GitHub, then --resume, ends in one merged pull request") {
  using standin::request_to;
  const auto [stage, match, nth] = GENERATE(table<std::string, standin::Match, int>({
      {"claim", request_to("POST", "git-receive-pack", "countersign/state"), 1},
      {"push", request_to("POST", "git-receive-pack", "refs/heads/feat/"), 1},
      {"open", request_to("POST", "/pulls", "Add up the cart"), 1},
      {"review", request_to("POST", "/statuses", "pending"), 1},
      {"post", request_to("POST", "/reviews"), 1},
      {"merge", request_to("PUT", "/merge"), 1},
      {"clean up", request_to("POST", "git-receive-pack", "refs/heads/feat/"), 2},
  }));
  INFO(stage);
  TicketWorld world;
  REQUIRE(kill_after_request(world, whole_run, match, nth));
  resume_and_check(world);
  CHECK(world.developer_runs() == 1);
  CHECK(world.repo.pull(1).reviews.size() == 1);
}

TEST_CASE("a killed developer's work is continued, not trusted", "[signals]") {
  TicketWorld world;
  world.developer(
      "test -f half.txt || { echo half > half.txt; git add -A; git -c user.name=a -c user.email=a@b commit -qm x; }\n" +
      kill_once(world) + "\necho total > cart.txt");
  run_until_killed(world, whole_run).expect(128 + SIGKILL);
  resume_and_check(world);
  CHECK(world.developer_runs() == 2);
  CHECK(rig::contains(world.log("prompts"), "Work already in this folder"));
  CHECK(world.repo.file("main", "half.txt") == "half\n");
}

TEST_CASE("what killed tests left is set aside, not merged") {
  TicketWorld world;
  world.go().expect();
  world.tests("echo x > left.txt\n" + kill_once(world));
  run_until_killed(world, {"run", "T-042", "--resume", "--auto-merge"}).expect(128 + SIGKILL);
  resume_and_check(world);
  CHECK(!world.repo.file("main", "left.txt"));
  const std::string kept =
      world.checkout.git({"for-each-ref", "--count=1", "--format=%(refname)", "refs/countersign/left"});
  CHECK(rig::file_at(world.cwd, kept, "left.txt") == "x\n");
}

TEST_CASE("a kill between the archive and the board leaves one ticket") {
  TicketWorld world;
  world.go().expect();
  const std::string before = rig::read_file(world.cwd / "board/data.json");
  world.go({"--resume", "--auto-merge"}).expect();
  rig::write_file(world.cwd / "board/data.json", before);
  resume_and_check(world);
}

TEST_CASE("Ctrl-C and --timeout stop the agent and leave the ticket resumable", "[signals]") {
  TicketWorld world;
  world.developer(kill_once(world, "INT"));
  CHECK(run_until_killed(world, whole_run).expect(3).says("countersign run T-042 --resume"));
  CHECK(::kill(std::stoi(world.log("child")), 0) != 0);
  CHECK(world.status() == "in-progress");

  world.developer("sleep 600");
  world.go({"--resume", "--timeout", "1"}).expect(3);
  world.developer("echo total > cart.txt");
  resume_and_check(world);
}

TEST_CASE("of two concurrent runs one wins, and a resumed one cannot join it") {
  TicketWorld world;
  const auto gate = world.dir / "gate";
  world.developer("until [ -f " + gate.string() + " ]; do sleep 0.05; done; echo total > cart.txt");
  const auto first = world.start({"run", "T-042"});
  const auto second = world.start({"run", "T-042"});
  rig::wait_until([&] { return !first->running() || !second->running(); });
  CHECK(world.go({"--resume"}).expect(1).says("another run"));
  rig::write_file(gate, "");
  CHECK(first->wait().exit_code + second->wait().exit_code == 1);
  CHECK(world.developer_runs() == 1);
  CHECK(world.repo->pulls.size() == 1);
}
