#include <catch2/catch_test_macros.hpp>

#include "support/world.hpp"

namespace {

// Gives the stand-in the repository of an example payload, and the pull request or issue that it is about.
void stage_example(standin::GitHub& github, const std::string& name, const rig::Json& payload) {
  const bool known = std::any_of(github.site.repos.begin(), github.site.repos.end(),
                                 [&](const auto& each) { return each.second.name == name; });
  const standin::Hosted repo = known ? github.repo(name) : github.create(name);
  const std::string queued = payload.value("/merge_group/head_ref"_json_pointer, "/pr-0");
  std::set<int> numbers{std::stoi(queued.substr(queued.find("/pr-") + 4))};
  for (const char* path : {"/pull_request/number", "/issue/number", "/check_suite/pull_requests/0/number",
                           "/check_run/pull_requests/0/number", "/workflow_run/pull_requests/0/number"}) {
    numbers.insert(payload.value(rig::Json::json_pointer(path), 0));
  }
  for (const int number : numbers) {
    if (number == 0 || repo->pulls.contains(number)) continue;
    repo->last_number = number - 1;
    repo.open_pull();
  }
}

}  // namespace

TEST_CASE("each of GitHub's example payloads gives a step, or a reason for none") {
  rig::World world;
  const auto kinds = rig::Json::parse(
      rig::read_file(rig::tools() / "npm/node_modules/@octokit/webhooks-examples/api.github.com/index.json"));
  std::map<std::string, int> steps;
  int payloads = 0;
  for (const rig::Json& kind : kinds) {
    for (const rig::Json& payload : kind["examples"]) {
      const std::string name = payload.value("/repository/full_name"_json_pointer, "acme/shop");
      stage_example(world.github, name, payload);
      rig::write_file(world.dir / "event.json", payload.dump());
      world.github.server.clear_log();
      const rig::Result result = world.run({"step", "--dry-run", "--format", "json"},
                                           {.env = {{"GITHUB_ACTIONS", "true"},
                                                    {"GITHUB_REPOSITORY", name},
                                                    {"GITHUB_EVENT_NAME", kind["name"]},
                                                    {"GITHUB_EVENT_PATH", world.dir / "event.json"}}});
      INFO(kind["name"] << " " << payload.value("action", "") << ": " << result);
      CHECK(result.exit_code == 0);
      if (result.exit_code != 0) continue;
      const std::string step = result.json().at("step");
      CHECK(!result.json().value("reason", "").empty());
      CHECK(world.github.server.count(step == "none" ? standin::Match{} : standin::is_write) == 0);
      ++steps[step];
      ++payloads;
    }
  }
  CHECK(payloads == 329);
  CHECK(steps["none"] > 0);
  CHECK(steps["pull"] > 0);
  CHECK(world.models.calls().empty());
}
