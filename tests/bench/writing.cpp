#include "bench.hpp"

namespace {

// The agent is `sh`, so that the rows show what countersign adds to it.
rig::Command claim_issue(rig::World& world) {
  world.repo.commit("main", bench::sources(300, false));
  world.configure(
      "[agents.claude]\nprovider = 'anthropic'\ncommand = ['sh', '-c', 'cat > /dev/null; echo 1 > cart.py']");
  const int issue = world.repo.open_issue({.labels = {"agent:claude"}}).number;
  return world.command({"claim", "--issue", std::to_string(issue), "--format", "json"});
}

std::string claimed_lease(rig::World& world) {
  return rig::run(claim_issue(world)).expect().json()["orders"][0]["lease"];
}

const bench::Case writing("writing", [] {
  bench::measure("claim, 300 files", claim_issue);
  bench::measure("work, 300 files", [](rig::World& world) { return world.command({"work", claimed_lease(world)}); });
  bench::measure("publish, 300 files", [](rig::World& world) {
    const auto lease = claimed_lease(world);
    world.run({"work", lease}).expect();
    return world.command({"publish", lease});
  });
});

}  // namespace
