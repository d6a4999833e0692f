#include <unistd.h>

#include <catch2/generators/catch_generators.hpp>
#include <fstream>

#include "scenarios/tickets/ticket_world.hpp"

namespace {

void route_to_real_clis(TicketWorld& world, const std::string& dev, const std::string& reviewer) {
  world.install("claude");
  world.install("codex");
  world
      .run({"ticket", "set-routing", "T-042", "--dev-runtime", dev, "--dev-model", "haiku", "--reviewer-runtime",
            reviewer, "--reviewer-model", "opus"})
      .expect();
}

bool runs_with_argument(const std::string& argument) {
  for (const auto& process : std::filesystem::directory_iterator("/proc")) {
    std::ifstream words(process.path() / "cmdline");
    for (std::string word; std::getline(words, word, '\0');) {
      if (word == argument) return true;
    }
  }
  return false;
}

}  // namespace

TEST_CASE("the real claude writes and repairs a ticket that the real codex reviews") {
  TicketWorld world;
  route_to_real_clis(world, "claude", "codex");
  world.models.develop("claude", {"echo wrong total > cart.txt", "echo total > cart.txt"});
  world.review_strictly();
  world
      .go({"--rework", "--auto-merge", "--claude-flag", "--append-system-prompt", "--claude-flag", "Prices are cents.",
           "--codex-flag=--color", "--codex-flag=never"})
      .expect();
  world.check_landed();
  CHECK(world.repo.file("main", "cart.txt") == "total\n");
  const auto written = world.models.calls("claude", "develop").at(0);
  CHECK(rig::contains(written.model, "haiku"));
  CHECK(written.mentions("Prices are cents."));
  const auto reviewed = world.models.calls("codex", "findings").at(0);
  CHECK(reviewed.from_cli);
  CHECK(reviewed.body["reasoning"]["effort"] == "high");
}

TEST_CASE("the real codex writes a guarded ticket, and the real claude gives its QA") {
  TicketWorld world(rig::Json{{"enabled", true}});
  route_to_real_clis(world, "codex", "claude");
  world.models.develop("codex", {"echo total > cart.txt"});
  const auto report = world.go({"--format", "json"}).expect().json();
  CHECK(report["delivery"]["qa"]["reviewer"] == "claude");
  CHECK(world.repo.file(report["head"], "cart.txt") == "total\n");
  CHECK(world.models.calls("claude", "findings").at(0).from_cli);
}

TEST_CASE("the real claude on another model may review claude's work, and resumes after a kill") {
  TicketWorld world;
  route_to_real_clis(world, "claude", "claude");
  world.models.script("claude", "develop", {standin::reply::text("Done.").after(std::chrono::seconds(2))});
  const auto killed = world.start({"run", "T-042"});
  rig::wait_until([&] { return !world.models.calls().empty() || !killed->running(); });
  killed->signal();
  killed->wait();

  world.models.develop("claude", {"echo total > cart.txt"});
  world.go({"--resume", "--auto-merge"}).expect();
  world.check_landed();
  CHECK(rig::contains(world.models.calls("claude", "findings").at(0).model, "opus"));
}

TEST_CASE("Ctrl-C also ends the command in a real CLI's shell, which has a process group of its own") {
  TicketWorld world;
  const std::string dev = GENERATE("claude", "codex");
  route_to_real_clis(world, dev, dev == "claude" ? "codex" : "claude");
  const auto seconds = "600." + std::to_string(::getpid());
  world.models.develop(dev, {"sleep " + seconds});
  const auto process = world.start({"run", "T-042"});
  rig::wait_until([&] { return runs_with_argument(seconds) || !process->running(); });
  process->signal(SIGINT);
  CHECK(process->wait().expect(3).says("--resume"));
  rig::wait_until([&] { return !runs_with_argument(seconds); });
  CHECK(world.status() == "in-progress");
}
