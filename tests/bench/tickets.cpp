#include <fmt/format.h>

#include "bench/bench.hpp"

namespace {

// About 2.6 MB: each ticket depends on the one before it, and has fields that countersign does not know.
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

rig::Command on_large_board(rig::World& world, const rig::Args& args) {
  static const std::string board = board_of(5000);
  rig::write_file(world.cwd / "board/data.json", board);
  return world.command(args);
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

const bench::Case ticket_cases("tickets", [] {
  const auto edited = [](rig::World& world) {
    if (rig::Json::parse(rig::read_file(world.cwd / "board/data.json"))["tickets"][2499]["testCmd"] != "make test") {
      throw std::runtime_error("The board was not edited");
    }
  };
  bench::measure("ticket set-testcmd, 5,000 tickets",
                 [](rig::World& world) {
                   return on_large_board(world, {"ticket", "set-testcmd", "T-2500", "--cmd", "make test"});
                 },
                 {.check = edited});
  bench::measure("ticket list, 5,000 tickets", [](rig::World& world) {
    return on_large_board(world, {"ticket", "list"});
  });
  bench::measure("run --auto-merge", [](rig::World& world) {
    set_up_ticket(world, false);
    return world.command({"run", "T-001", "--auto-merge"});
  });
  bench::measure("delivery status", [](rig::World& world) {
    set_up_ticket(world, true);
    world.run({"delivery", "claim", "T-001"}).expect();
    return world.command({"delivery", "status", "T-001"});
  });
});

}  // namespace
