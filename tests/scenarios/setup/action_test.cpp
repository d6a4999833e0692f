// scripts/action-binary, in a copy of the action whose build only leaves a mark.
#include <sstream>

#include "installed.hpp"
#include "support/actions/actions.hpp"

namespace {

struct Action : rig::World {
  rig::Path tree = dir / "action";
  rig::Path release = dir / "release";
  std::string name, source, folder;
  standin::Server releases{[this](const standin::Request& request) {
    const auto file = release / request.path.substr(request.path.rfind('/') + 1);
    const bool found = request.path.starts_with(folder) && exists(file);
    return found ? standin::Response{200, rig::read_file(file)} : standin::Response{404};
  }};

  Action() {
    for (const auto* file :
         {"CMakeLists.txt", "scripts/action-binary", "scripts/release-id", "scripts/deps", "scripts/deps.lock"}) {
      rig::write_file(tree / file, rig::read_file(rig::source_tree() / file));
    }
    for (const auto* file : {"src/main.cpp", "workflows/a.yml", "scripts/build"}) rig::write_file(tree / file, "");
    rig::write_file(tree / "scripts/on-debian", "mkdir -p build; echo built >build/countersign; echo >>builds");
    std::string version;
    std::istringstream(shell("bash action/scripts/release-id")) >> version >> name >> source;
    folder = "/acme/countersign/releases/download/v" + version + "/";
  }

  std::string shell(const std::string& script) const {
    return rig::run({{"bash", "-ec", script}, dir.path(), env}).expect().out;
  }

  void publish() {
    env["GITHUB_SERVER_URL"] = releases.url();
    env["ACTION_REPOSITORY"] = "acme/countersign";
    rig::write_file(release / name / "countersign", "released\n");
    shell("cd release; tar -czf " + name + ".tar.gz " + name + "; (sha256sum *.gz; echo '# source " + source + "') >" +
          name + ".tar.gz.sha256");
  }

  rig::Result fetch(const rig::Env& more = {}) {
    auto job = more;
    job.insert({{"RUNNER_TEMP", dir / "tmp"}, {"JOB_TOKEN", github.actions_token(repo->name)}});
    job.insert(env.begin(), env.end());
    return rig::run({{"bash", tree / "scripts/action-binary"}, cwd, job});
  }

  std::string fetched(const rig::Env& more = {}) {
    const auto path = fetch(more).expect().out;
    return rig::read_file(path.substr(0, path.size() - 1));
  }

  int builds() const { return exists(tree / "builds") ? rig::occurrences(rig::read_file(tree / "builds"), "\n") : 0; }
};

}  // namespace

TEST_CASE("the action fetches the release of its own source, and builds any other source") {
  Action copy;
  copy.publish();
  CHECK(copy.fetched() == "released\n");
  CHECK(copy.builds() == 0);
  rig::write_file(copy.tree / "src/main.cpp", "// a later commit, at the same version\n");
  CHECK(copy.fetched() == "built\n");
  std::filesystem::remove_all(copy.release);
  CHECK(copy.fetch().expect().says("has no release"));
}

TEST_CASE("the action refuses an archive with a bad checksum") {
  Action copy;
  copy.publish();
  copy.shell("echo tampered >>release/" + copy.name + ".tar.gz");
  const auto result = copy.fetch().expect(1);
  CHECK(result.says("does not match its checksum"));
  CHECK(result.out.empty());
  CHECK(copy.builds() == 0);
}

TEST_CASE("a build is kept for later jobs, and a job with a stronger secret runs only a sealed one") {
  Action copy;
  const rig::Env reader{{"JOB_TOKEN", copy.github.actions_token(copy.repo->name, rig::read_only)}};
  const rig::Env writer{{"COUNTERSIGN_TOKEN", copy.github.token("automation")}};
  CHECK(copy.fetch(reader).expect().says("cannot keep"));
  copy.fetched();
  CHECK(copy.fetched() == "built\n");
  CHECK(copy.builds() == 2);

  CHECK(copy.fetch(writer).expect().says("no valid seal"));
  CHECK(copy.fetched(writer) == "built\n");
  CHECK(copy.fetched(reader) == "built\n");
  CHECK(copy.builds() == 3);

  // Another binary under the same message, and so the same seal.
  const auto ref = rig::git(copy.repo->path, {"for-each-ref", "--format=%(refname)", "refs/countersign"});
  const auto swapped = rig::commit_to(copy.repo->path, "swap", {{"countersign", "swapped\n"}},
                                      rig::git(copy.repo->path, {"log", "-1", "--format=%B", ref}));
  rig::git(copy.repo->path, {"update-ref", ref, swapped});
  CHECK(copy.fetched(writer) == "built\n");
}

TEST_CASE("live-check confirms a sound pipeline, and fails on one that approves the planted defect") {
  rig::World world;
  install_into(world, world.repo);
  world.cwd = world.dir / "empty";
  world.repo->secrets = {"ANTHROPIC_API_KEY", "OPENAI_API_KEY"};
  world.env.insert({{"COUNTERSIGN_BINARY", rig::binary()}, {"LIVE_CHECK_SECONDS", "0"}});
  rig::Command check{{rig::source_tree() / "scripts/live-check", "acme/shop"}, world.cwd, world.env};
  const auto tip = world.repo.tip();

  world.models.script_with("", "findings", [](const standin::ModelCall& call) {
    if (call.mentions("return sum(prices)\n")) return standin::reply::answer();
    return standin::reply::answer({{"findings",
                                    {{{"path", "live_check.py"},
                                      {"line", 3},
                                      {"severity", "blocker"},
                                      {"title", "Divides by zero"},
                                      {"body", "Always."}}}}});
  });

  SECTION("on this machine") { CHECK(rig::run(check).expect().says("All confirmed")); }
  SECTION("in Actions") {
    rig::Actions actions(world);
    check.argv.insert(check.argv.begin() + 1, "--actions");
    check.env["LIVE_CHECK_SECONDS"] = "120";
    check.env["LIVE_CHECK_PAUSE"] = "0.3";
    rig::Process watcher(check);
    rig::wait_until([&] {
      for (const auto& event : world.github.take_events()) actions.deliver(event);
      return !watcher.running();
    });
    CHECK(watcher.wait().expect().says("All confirmed"));
  }
  SECTION("with lenient reviewers") {
    world.models.script("", "findings", {standin::reply::answer()});
    CHECK(rig::run(check).expect(1).says("FAILED  the planted defect"));
  }
  CHECK(world.repo.tip() == tip);
  CHECK(rig::git(world.repo->path, {"branch", "--list", "live-check*"}).empty());
}
