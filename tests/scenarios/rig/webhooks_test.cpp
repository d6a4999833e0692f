#include <catch2/catch_test_macros.hpp>

#include "support/world.hpp"

TEST_CASE("each of GitHub's example payloads gives a step, or a reason for none") {
  rig::World world;
  const auto kinds = rig::Json::parse(
      rig::read_file(rig::tools() / "npm/node_modules/@octokit/webhooks-examples/api.github.com/index.json"));
  std::set<std::string> steps;
  int payloads = 0;
  for (const rig::Json& kind : kinds) {
    for (const rig::Json& payload : kind["examples"]) {
      const std::string name = payload.value("/repository/full_name"_json_pointer, "acme/shop");
      rig::write_file(world.dir / "event.json", payload.dump());
      const rig::Result result = world.run({"step", "--dry-run", "--format", "json"},
                                           {.env = {{"GITHUB_ACTIONS", "true"},
                                                    {"GITHUB_REPOSITORY", name},
                                                    {"GITHUB_EVENT_NAME", kind["name"]},
                                                    {"GITHUB_EVENT_PATH", world.dir / "event.json"}}});
      INFO(kind["name"] << " " << payload.value("action", "") << ": " << result);
      REQUIRE(result.exit_code == 0);
      const rig::Json answer = result.json();
      CHECK((answer.at("step") != "none" || !answer.value("reason", "").empty()));
      steps.insert(answer.at("step").get<std::string>());
      ++payloads;
    }
  }
  CHECK(payloads == 329);
  CHECK(steps.contains("none"));
  CHECK(steps.contains("pull"));
  CHECK(world.github.server.count(standin::is_write) == 0);
  CHECK(world.models.calls().empty());
}
