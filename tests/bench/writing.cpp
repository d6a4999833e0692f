// The agents are `sh`, so that the rows show what countersign adds to them.
#include <fmt/core.h>

#include "bench/bench.hpp"

namespace {

rig::Command claim_issue(rig::World& world, int files, const std::string& label = "agent:claude") {
  world.use_pat();
  world.repo.commit("main", bench::sources(files, false));
  const auto writer = [](const char* name, const char* provider) {
    return fmt::format(
        "[agents.{0}]\nprovider = '{1}'\ncommand = ['sh', '-c', '''cat > /dev/null; echo {0} > cart.py\n"
        "echo '{{\"cost_usd\": 0.05}}' > $COUNTERSIGN_USAGE_FILE ''']\n",
        name, provider);
  };
  world.configure(writer("claude", "anthropic") + writer("codex", "openai"));
  const int issue = world.repo.open_issue({.labels = {label}}).number;
  return world.command({"claim", "--issue", std::to_string(issue), "--format", "json"});
}

std::string claimed_lease(rig::World& world, int files) {
  return rig::run(claim_issue(world, files)).expect().json()["orders"][0]["lease"];
}

const bench::Case writing("writing", [] {
  for (const int files : {300, 3000}) {
    const auto named = [&](const char* command) { return fmt::format("{}, {} files", command, files); };
    bench::measure(named("claim"), [&](rig::World& world) { return claim_issue(world, files); }, {.runs = 3});
    bench::measure(named("work"),
                   [&](rig::World& world) {
                     return world.command({"work", claimed_lease(world, files)});
                   },
                   {.runs = 3});
    bench::measure(named("publish"),
                   [&](rig::World& world) {
                     const auto lease = claimed_lease(world, files);
                     world.run({"work", lease}).expect();
                     return world.command({"publish", lease});
                   },
                   {.runs = 3});
  }
  bench::measure("compare", [](rig::World& world) {
    const rig::Json claimed = rig::run(claim_issue(world, 3, "dual-review")).expect().json();
    for (const auto& order : claimed["orders"]) {
      for (const auto* command : {"work", "publish"}) world.run({command, order["lease"]}).expect();
    }
    for (const int pull : {2, 3}) world.step(world.repo.pass_ci(pull)).expect();
    return world.command({"compare", "--issue", "1"});
  });
});

}  // namespace
