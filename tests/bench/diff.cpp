// Planning a review against `git diff`, over the last 1,000 commits of the clone at COUNTERSIGN_HISTORY.
#include <cstdlib>

#include "bench/bench.hpp"

namespace {

// HEAD at the change's tip, the branch `base` under it, and a default branch that asks for no related code.
rig::Checkout change_to_diff(const rig::Path& folder) {
  const char* history = std::getenv("COUNTERSIGN_HISTORY");
  const auto checkout = history != nullptr ? rig::Checkout::clone(history, folder, {"--no-checkout"})
                                           : rig::Checkout::init(folder, bench::sources(3000, false));
  if (history == nullptr) checkout.commit(bench::sources(3000, true));
  checkout.git({"branch", "base", history != nullptr ? "HEAD~1000" : "HEAD~"});
  checkout.git({"update-ref", "--no-deref", "HEAD", "HEAD"});
  const auto settings = rig::commit_to(checkout.path, "settings",
                                       {{".github/countersign.toml", "[review]\ncontext_tokens = 0\n"}}, "Configure");
  checkout.git({"update-ref", "refs/remotes/origin/main", settings});
  checkout.git({"symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/main"});
  if (history == nullptr) checkout.git({"gc", "-q"});
  return checkout;
}

const bench::Case diff_case("diff", [] {
  rig::World stage;
  stage.cwd = change_to_diff(stage.dir / "change").path;
  const auto ours =
      bench::measure("review --dry-run, no related code",
                     [](rig::World& world) {
                       return world.command({"review", "--base", "base", "--dry-run", "--max-cost", "1000"},
                                            {.env = {{"GITHUB_TOKEN", ""}}});
                     },
                     {.stage = &stage});
  const auto theirs = bench::measure("git diff",
                                     [](rig::World& world) {
                                       return rig::Command{{rig::tool("git"), "diff", "base", "HEAD"}, world.cwd};
                                     },
                                     {.stage = &stage});
  bench::target("Diff stage: CPU against git diff", ours.cpu_ms / theirs.cpu_ms, 1.5);
});

}  // namespace
