#include <fmt/format.h>

#include "bench/bench.hpp"

namespace {

// Each ticket depends on the one before it, and has fields that countersign does not know.
std::string board_of(int count) {
  auto tickets = nlohmann::ordered_json::array();
  for (int i = 1; i <= count; ++i) {
    tickets.push_back({{"id", fmt::format("T-{:03}", i)},
                       {"name", fmt::format("Add up cart {}", i)},
                       {"desc", std::string(200, 'x')},
                       {"area", "shop"},
                       {"swag", "S"},
                       {"status", "todo"},
                       {"depends_on", i == 1 ? rig::Args() : rig::Args{fmt::format("T-{:03}", i - 1)}},
                       {"agent_plan", {"backend", "qa", "merge"}}});
  }
  return nlohmann::ordered_json{{"epics", rig::Args()}, {"tickets", tickets}}.dump(2) + "\n";
}

void measure_board(int count) {
  const std::string board = board_of(count);
  const std::vector<rig::Args> commands{{"ticket", "list"},
                                        {"ticket", "show", "T-250"},
                                        {"ticket", "add", "--name", "Add up the cart"},
                                        {"ticket", "set-testcmd", "T-250", "--cmd", "make test"},
                                        {"ticket", "set-routing", "T-250", "--dev-runtime", "codex"},
                                        {"ticket", "set-status", "T-250", "blocked"}};
  for (const rig::Args& args : commands) {
    bench::measure(fmt::format("ticket {}, {} tickets", args[1], count), [&](rig::World& world) {
      rig::write_file(world.cwd / "board/data.json", board);
      return world.command(args);
    });
  }
}

void set_up_ticket(rig::World& world, bool guarded) {
  world.use_reviewer();
  world.repo->ci = [](const std::string&) { return standin::gh::Job{}; };
  world.configure(
      "[agents.codex]\n[agents.script]\nruntime = 'command'\ncommand = ['sh', '-c', 'echo total > cart.txt']\n");
  world.clone();
  rig::write_file(world.cwd / "config.json", rig::Json{{"delivery", {{"enabled", guarded}}}}.dump());
  world
      .run({"ticket", "add", "--name", "Add up the cart", "--cmd", "true", "--dev-runtime", "script",
            "--reviewer-runtime", "codex"})
      .expect();
}

// Takes a ticket through guarded delivery by hand, and gives the command for `last` in place of running it.
rig::Command deliver_until(rig::World& world, const std::string& last) {
  set_up_ticket(world, true);
  const rig::Args evidence{"--evidence", "seen"};
  std::optional<rig::Command> found;
  rig::Json record;
  const auto step = [&](const std::string& transition, rig::Args args = {}) {
    if (found) return;
    args.insert(args.begin(), {"delivery", transition, "T-001", "--format", "json"});
    if (transition == last) {
      found = world.command(args);
    } else if (transition != "acceptance-failed" && transition != "transfer") {
      record = world.run(args).expect().json();
    }
  };
  step("claim");
  step("transfer", evidence);
  step("dispatch", {"--agent", "script"});
  if (found) return *found;
  const std::string attempt = record["dispatch"]["attempt"];
  step("dispatch-ack", {"--attempt", attempt, "--process", "by hand"});
  step("dispatch-stop", {"--attempt", attempt, "--evidence", "seen"});
  rig::Checkout{world.dir / ".maestro-wt/T-001"}.commit({{"cart.txt", "total\n"}});
  step("handoff");
  const rig::Json report{{"verdict", "PASS"},   {"head", record["head"]},  {"contract", record["contract"]},
                         {"reviewer", "codex"}, {"summary", "It adds up"}, {"defects", rig::Json::array()}};
  rig::write_file(world.dir / "qa.json", report.dump());
  step("qa", {"--report", world.dir / "qa.json"});
  step("submit");
  if (found) return *found;
  world.repo.merge(1);
  step("sync");
  step("status");
  step("accept", evidence);
  step("acceptance-failed", evidence);
  step("close", {"--evidence", "released"});
  return found.value();
}

const bench::Case ticket_cases("tickets", [] {
  for (const int count : {500, 5000}) measure_board(count);
  bench::measure("run --auto-merge", [](rig::World& world) {
    set_up_ticket(world, false);
    return world.command({"run", "T-001", "--auto-merge"});
  });
  for (const auto* transition : {"claim", "transfer", "dispatch", "dispatch-ack", "dispatch-stop", "handoff", "qa",
                                 "submit", "sync", "status", "accept", "acceptance-failed", "close"}) {
    bench::measure(fmt::format("delivery {}", transition),
                   [&](rig::World& world) { return deliver_until(world, transition); }, {.runs = 3});
  }
});

}  // namespace
