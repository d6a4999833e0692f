// The shipped workflows under the real act, actionlint and zizmor.
#include <catch2/catch_test_macros.hpp>

#include "support/actions/real_tools.hpp"
#include "support/actions/yaml.hpp"

using rig::run_tool;

TEST_CASE("actionlint and zizmor accept the workflows and the action") {
  rig::Sandbox box;
  rig::Files files = rig::pinned_workflows();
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
  rig::World world(rig::pinned_workflows());
  world.clone();
  const auto opened = world.repo.open_pull({.labels = {"auto-merge-when-ready"}});
  INFO(rig::act(world, opened, "cross-review-dispatch.yml").expect());
  REQUIRE(world.repo.pull(1).reviews.size() == 1);
  CHECK(world.repo.status(opened.sha)->state == "success");
  INFO(rig::act(world, world.repo.pass_ci(1), "agent-score-update.yml").expect());
  CHECK(world.repo.pull(1).merged());
}

TEST_CASE("the work job installs the CLIs as the tests do") {
  const auto tested = rig::Json::parse(rig::read_file(rig::source_tree() / "tests/contract/package.json"));
  const auto job = rig::parse_yaml(rig::read_file(rig::source_tree() / "workflows/rework-auto.yml"))["jobs"]["work"];
  for (const std::string package : {"@anthropic-ai/claude-code", "@openai/codex"}) {
    CHECK(rig::contains(job["env"].dump(),
                        "'" + package + "@" + tested["dependencies"][package].get<std::string>() + "'"));
  }

  rig::Sandbox box;
  box.install("npm", "#!/bin/sh\ncat package.json\n");
  box.env["RUNNER_TEMP"] = box.dir / "temp";
  const auto installed = rig::run({{"bash", "-ec", job["steps"][1].at("run")}, box.cwd, box.env}).expect();
  CHECK(installed.json().at("allowScripts") == tested.at("allowScripts"));
}
