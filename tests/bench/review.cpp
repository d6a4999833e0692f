// A clean review, from a checkout and as a step.
#include <fmt/format.h>

#include "bench/bench.hpp"
#include "support/actions/yaml.hpp"

namespace {

standin::gh::Event pull_of(rig::World& world, int files) {
  world.repo.commit("main", bench::sources(files, false));
  return world.repo.open_pull({.files = bench::sources(files, true)});
}

void require_approval(rig::World& world) {
  if (world.repo.status(world.repo.pull(1).head).value().state != "success")
    throw std::runtime_error("The review did not approve");
}

bench::Figures measure_step(int files, bool tls) {
  return bench::measure(fmt::format("step: review, {} files{}", files, tls ? ", TLS" : ""),
                        [&](rig::World& world) { return bench::step_command(world, pull_of(world, files)); },
                        {.tls = tls, .check = require_approval});
}

bench::Figures measure_local(int files) {
  return bench::measure(fmt::format("review --base, {} files", files), [&](rig::World& world) {
    pull_of(world, files);
    world.clone({"--branch=change-1"});
    return world.command({"review", "--base", "origin/main", "--max-cost", "1000"}, {.env = {{"GITHUB_TOKEN", ""}}});
  });
}

void hold_to_targets(const std::string& name, int files, const bench::Figures& figures) {
  bench::target(fmt::format("{}, {} files: CPU against node", name, files), figures.cpu_ms / bench::node().cpu_ms,
                files == 3 ? 0.5 : 2);
  bench::target(fmt::format("{}, {} files: MB", name, files), figures.peak_mb, files == 3 ? 16 : 32);
}

const bench::Case review_case("review", [] {
  hold_to_targets("Local review", 3, measure_local(3));
  const bench::Figures usual = measure_local(300);
  hold_to_targets("Local review", 300, usual);
  bench::target("3,000 files against 300: CPU", measure_local(3000).cpu_ms / usual.cpu_ms, 12);
});

const bench::Case step_case("step", [] {
  for (const bool tls : {false, true}) {
    for (const int files : {3, 300}) hold_to_targets(tls ? "Step over TLS" : "Step", files, measure_step(files, tls));
  }
  bench::measure("step through the action's shell, 3 files",
                 [](rig::World& world) {
                   const rig::Json action = rig::parse_yaml(rig::read_file(rig::source_tree() / "action.yml"));
                   rig::Command command = bench::step_command(world, pull_of(world, 3));
                   command.argv = {"bash", "-e", "-c", action["runs"]["steps"].back()["run"]};
                   command.env.insert({{"INPUT_ARGS", "step"}, {"INPUT_BINARY", rig::binary()}});
                   return command;
                 },
                 {.check = require_approval});
});

const bench::Case latency_case("latency", [] {
  for (const int files : {3, 300}) {
    const auto figures = bench::measure(fmt::format("step: {} files, GitHub 50 ms, models 1 s", files),
                                        [&](rig::World& world) {
                                          world.github.server.set_latency(std::chrono::milliseconds(50));
                                          world.models.set_latency(std::chrono::seconds(1));
                                          return bench::step_command(world, pull_of(world, files));
                                        },
                                        {.runs = 1, .check = require_approval});
    bench::target(fmt::format("{} files: sequential GitHub round trips", files), figures.round_trips, 12);
    bench::target(fmt::format("{} files: model latencies", files), figures.model_rounds, 1);
  }
});

const bench::Case history_case("history", [] {
  const rig::TempDir folder;
  const auto checkout = rig::Checkout::init(folder / "old");
  std::string stream = "reset refs/heads/main\nfrom " + checkout.head() + "\n\n";
  for (int i = 0; i < 100'000; ++i)
    stream +=
        fmt::format("commit refs/heads/main\ncommitter m <m@example.com> {} +0000\ndata 0\n\n", 1'500'000'000 + i);
  rig::git(checkout.path, {"fast-import", "--quiet"}, stream);

  const auto young =
      bench::measure("step: review, 3 commits of history",
                     [](rig::World& world) { return bench::step_command(world, pull_of(world, 3)); }, {.runs = 1});
  const auto old = bench::measure("step: review, 100,000 commits of history",
                                  [&](rig::World& world) {
                                    world.repo = world.github.import("acme/old", checkout.path);
                                    return bench::step_command(world, pull_of(world, 3));
                                  },
                                  {.runs = 1, .check = require_approval});
  bench::target("100,000 commits against 3: bytes fetched",
                static_cast<double>(old.fetched_bytes) / young.fetched_bytes, 1.1);
});

// A dry run makes the diff and packs the chunks, and asks no model. With no context budget it does nothing else.
const bench::Case diff_case("diff", [] {
  const char *repo = std::getenv("BENCH_REPO"), *base = std::getenv("BENCH_BASE");
  if (!repo || !base) return;
  const rig::TempDir folder;
  const auto copy = rig::Checkout::clone(repo, folder / "copy", {"--shared", "--no-checkout"});
  const auto from = rig::git(repo, {"rev-parse", base});
  copy.git({"update-ref", "--no-deref", "HEAD", copy.head()});
  copy.git({"remote", "remove", "origin"});

  const auto git = bench::measure("git diff, BENCH_REPO", [&](rig::World&) {
    return rig::Command{{"git", "diff", from + "...HEAD"}, copy.path};
  });
  const auto plan = [&](const std::string& name, const std::string& config) {
    rig::commit_to(copy.path, "main", {{".github/countersign.toml", config}}, "Configure");
    return bench::measure(name, [&](rig::World& world) {
      return world.command({"review", "--base", from, "--dry-run", "--max-cost", "10000"},
                           {.cwd = copy.path, .env = {{"GITHUB_TOKEN", ""}}});
    });
  };
  const auto diff = plan("diff and chunks, BENCH_REPO", "[review]\ncontext_tokens = 0\n");
  plan("diff, chunks and related code, BENCH_REPO", "");
  bench::target("Diff stage against git diff: CPU", diff.cpu_ms / git.cpu_ms, 1.5);
});

}  // namespace
