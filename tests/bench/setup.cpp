// Setting a repository up, and checking it.
#include "bench/bench.hpp"

namespace {

const rig::Args init_command{"init", "--action", "acme/countersign@v1"};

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
});

}  // namespace
