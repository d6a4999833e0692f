// Setting a repository up, checking it, and joining a hub.
#include <fmt/core.h>

#include "bench/bench.hpp"

namespace {

const rig::Args init_command{"init", "--action", "acme/countersign@v1"};

rig::Command import_history(rig::World& world, int events) {
  rig::Json history;
  for (int i = 0; i < events; ++i) {
    history.push_back({{"ts", fmt::format("2026-04-01T10:{:02}:{:02}.000Z", i / 60, i % 60)},
                       {"agent", "claude"},
                       {"repo", "shop"},
                       {"type", "ci_pass"}});
  }
  world.repo.commit("main", {{"ops/orchestrator/agent-scores.json", rig::Json{{"history", history}}.dump(2)}});
  world.clone();
  return world.command({"import"});
}

const bench::Case setup_case("setup", [] {
  bench::measure("init", [](rig::World& world) {
    world.clone();
    return world.command(init_command);
  });
  bench::measure("doctor", [](rig::World& world) {
    world.clone();
    world.run(init_command).expect();
    world.repo->secrets = {"ANTHROPIC_API_KEY", "OPENAI_API_KEY"};
    return world.command({"doctor"});
  });
  for (const int events : {100, 1000}) {
    bench::measure(fmt::format("import, {} builds", events),
                   [&](rig::World& world) { return import_history(world, events); });
  }
  bench::measure("forward", [](rig::World& world) {
    world.use_pat();
    const auto opened = world.github.create("acme/app").open_pull();
    return rig::ActionsRun(world, opened).command({"forward", "--hub", "acme/shop"});
  });
});

}  // namespace
