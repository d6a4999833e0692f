// Real changes: in each clone that BENCH_REPOS names, the last 10 commits and the last 100.
#include <fmt/format.h>

#include <sstream>

#include "bench/bench.hpp"

namespace {

// A dry run makes the diff and packs the chunks, and asks no model. With no context budget it does nothing else.
void measure_diff(const std::string& name, const rig::Path& repo, const std::string& base) {
  const rig::TempDir folder;
  const auto copy = rig::Checkout::clone(repo, folder / "copy", {"--shared", "--no-checkout"});
  copy.git({"update-ref", "--no-deref", "HEAD", copy.head()});
  copy.git({"remote", "remove", "origin"});
  fmt::print(stderr, "{}:{}\n", name, copy.git({"diff", "--shortstat", base, "HEAD"}));

  const auto git = bench::measure("git diff, " + name, [&](rig::World&) {
    return rig::Command{{"git", "diff", base + "...HEAD"}, copy.path};
  });
  const auto plan = [&](const std::string& work, const std::string& config) {
    rig::commit_to(copy.path, "main", {{".github/countersign.toml", config}}, "Configure");
    return bench::measure(work + ", " + name, [&](rig::World& world) {
      return world.command({"review", "--base", base, "--dry-run", "--max-cost", "10000"},
                           {.cwd = copy.path, .env = {{"GITHUB_TOKEN", ""}}});
    });
  };
  const auto diff = plan("diff and chunks", "[review]\ncontext_tokens = 0\n");
  plan("with related code", "");
  bench::target("Diff stage against git diff: CPU, " + name, diff.cpu_ms / git.cpu_ms, 1.5);
}

void measure_real_step(const std::string& name, const rig::Path& repo, const std::string& base) {
  bench::measure("step, " + name,
                 [&](rig::World& world) {
                   world.repo = world.github.import("acme/real", repo);
                   const auto& trunk = world.repo->default_branch;
                   rig::git(world.repo->path, {"branch", "change", trunk});
                   rig::git(world.repo->path, {"update-ref", "refs/heads/" + trunk, base});
                   world.repo.sync();
                   world.repo.commit(trunk, {{".github/countersign.toml",
                                              "[review]\nmax_cost = 1000\n[budget]\nper_pr = 1000\nper_day = 1000\n"}});
                   return bench::step_command(world, world.repo.open_pull({.files = {}, .branch = "change"}));
                 },
                 {.runs = 3, .check = [](rig::World& world) {
                    if (world.models.calls().empty()) throw std::runtime_error("No model read the change");
                  }});
}

const bench::Case real_case("real", [] {
  const char* listed = std::getenv("BENCH_REPOS");
  std::istringstream repos(listed == nullptr ? "" : listed);
  for (std::string repo; std::getline(repos, repo, ':');) {
    for (const int commits : {10, 100}) {
      const auto name = fmt::format("{}~{}", rig::Path(repo).filename().string(), commits);
      const auto base = rig::git(repo, {"rev-parse", fmt::format("HEAD~{}", commits)});
      measure_diff(name, repo, base);
      measure_real_step(name, repo, base);
    }
  }
});

}  // namespace
