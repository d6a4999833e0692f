// The shipped workflows under the real act, actionlint and zizmor.
#include <catch2/catch_test_macros.hpp>

#include "support/actions/actions.hpp"

namespace {

// As `init` leaves them: the action is named and pinned.
const std::string pinned_action = "acme/countersign@" + std::string(40, 'a');

rig::Files installed_workflows() {
  rig::Files files = rig::shipped_workflows();
  const std::string placeholder = "OWNER/countersign@REF";
  for (auto& [path, text] : files) {
    for (std::size_t at = 0; (at = text->find(placeholder)) != std::string::npos;)
      text->replace(at, placeholder.size(), pinned_action);
  }
  return files;
}

rig::Result run_tool(const rig::Sandbox& box, const std::string& name, rig::Args args) {
  args.insert(args.begin(), rig::tool(name));
  const rig::Env env{{"HOME", box.env.at("HOME")},
                     {"TMPDIR", box.env.at("TMPDIR")},
                     {"PATH", box.env.at("PATH")},
                     {"ACT_DISABLE_VERSION_CHECK", "1"}};
  return rig::run({args, box.cwd, env});
}

}  // namespace

TEST_CASE("actionlint and zizmor accept the workflows and the action") {
  rig::Sandbox box;
  rig::Files files = installed_workflows();
  files["action.yml"] = rig::read_file(rig::source_tree() / "action.yml");
  const rig::Checkout checkout = box.checkout(files);
  run_tool(box, "actionlint", {}).expect();
  run_tool(box, "zizmor", {"--offline", "--no-progress", "--strict-collection", "."}).expect();

  checkout.write({{".github/workflows/bad.yml",
                   "on: issues\njobs:\n  a:\n    runs-on: ubuntu-latest\n    steps:\n      - run: echo ${{ "
                   "github.event.issue.title }}\n"}});
  CHECK(run_tool(box, "actionlint", {}).says("potentially untrusted"));
  CHECK(run_tool(box, "zizmor", {"--offline", "--no-progress", "."}).says("template-injection"));
}

TEST_CASE("under act, the workflows review a pull request and merge it") {
  rig::World world(installed_workflows());
  world.clone();
  const rig::Path action = world.dir / "action", nothing = world.dir / "nothing";
  rig::write_file(action / "action.yml", rig::read_file(rig::source_tree() / "action.yml"));
  rig::write_file(nothing / "action.yml",
                  "name: nothing\ndescription: Never reached\nruns:\n  using: composite\n  steps: []\n");

  const auto act = [&](const standin::gh::Event& event, const std::string& workflow) {
    rig::write_file(world.dir / "event.json", event.payload.dump());
    rig::Args args{event.name,
                   "-e",
                   world.dir / "event.json",
                   "-W",
                   ".github/workflows/" + workflow,
                   "-P",
                   "ubuntu-latest=-self-hosted",
                   "--action-offline-mode",
                   "--no-cache-server",
                   "--cache-server-addr",
                   "127.0.0.1",
                   "--artifact-server-addr",
                   "127.0.0.1",
                   "--container-daemon-socket",
                   "-",
                   "--github-instance",
                   world.nowhere.url().substr(7),  // where it would fetch an action from
                   "-s",
                   "GITHUB_TOKEN=" + world.github.actions_token("acme/shop"),
                   "--env",
                   "COUNTERSIGN_BINARY=" + rig::binary().string(),
                   "--local-repository",
                   pinned_action + "=" + action.string()};
    for (const auto& [name, value] : world.env) {
      if (name.ends_with("_API_KEY")) args.insert(args.end(), {"-s", name + "=" + value});
      if (name.ends_with("_URL") || name == "GITHUB_REPOSITORY" || name.ends_with("SAN_OPTIONS"))
        args.insert(args.end(), {"--env", name + "=" + value});
    }
    for (const auto& [path, text] : installed_workflows()) {
      for (std::size_t at = 0; (at = text->find("uses: actions/", at + 1)) != std::string::npos;) {
        const std::size_t start = at + 6;
        args.insert(args.end(), {"--local-repository", text->substr(start, text->find_first_of(" \n", start) - start) +
                                                           "=" + nothing.string()});
      }
    }
    return run_tool(world, "act", args).expect();
  };

  const auto opened = world.repo.open_pull({.labels = {"auto-merge-when-ready"}});
  INFO(act(opened, "cross-review-dispatch.yml"));
  REQUIRE(world.repo.pull(1).reviews.size() == 1);
  CHECK(world.repo.status(opened.sha)->state == "success");
  INFO(act(world.repo.pass_ci(1), "agent-score-update.yml"));
  CHECK(world.repo.pull(1).merged());
}
