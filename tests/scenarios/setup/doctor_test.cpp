#include "installed.hpp"

namespace {

// The checks in that state, each with what it says.
std::string listed(const rig::Result& result, const std::string& status) {
  std::string lines;
  const auto report = result.json();
  for (const auto& check : report["checks"]) {
    if (check["status"] != status) continue;
    if (status == "failed" || status == "warning") CHECK(check["fix"] != "");
    lines += check["check"].get<std::string>() + ": " + check["detail"].get<std::string>() + "\n";
  }
  return lines;
}

rig::Result doctor(const rig::World& world, rig::Args flags = {}) {
  flags.insert(flags.begin(), {"doctor", "--format", "json"});
  return world.run(flags);
}

}  // namespace

TEST_CASE("doctor only reads, and --fix leaves a sound install with nothing to report") {
  rig::World world;
  install_into(world, world.repo);
  world.repo->secrets = {"ANTHROPIC_API_KEY", "OPENAI_API_KEY"};
  world.repo->rules["main"].required_checks = {"countersign"};
  world.github.server.clear_log();

  CHECK(listed(doctor(world, {"--fix", "--dry-run"}).expect(), "warning").starts_with("labels: "));
  CHECK(world.github.server.count(standin::is_write) == 0);
  doctor(world, {"--fix"}).expect();
  CHECK(world.repo->labels.contains("auto-merge-when-ready"));
  const auto healthy = doctor(world).expect();
  CHECK(listed(healthy, "warning") == "");
  CHECK(healthy.json()["tier"] == "review-and-merge");
  CHECK(world.run({"doctor"}).says("Merges by GITHUB_TOKEN start no workflow"));
  CHECK(world.models.calls().empty());

  world.repo->secrets.insert("GH_PAT");
  CHECK(doctor(world).json()["tier"] == "unattended-writing");
}

TEST_CASE("doctor finds every fault in one run") {
  rig::World world;
  const auto clone = install_into(world, world.repo);
  clone.write(
      {{".github/workflows/route-issue.yml", std::nullopt}, {".github/workflows/lint.yml", "name: Lint\non: push\n"}});
  world.repo->actions_enabled = false;
  world.repo->default_workflow_permissions = "write";
  world.repo->merge_methods = {"merge"};
  world.repo->secrets = {"COUNTERSIGN_APP_PRIVATE_KEY"};
  world.write_state("{ not json");
  world.env["OPENAI_API_KEY"] = "a-wrong-dummy-key";
  world.env["COUNTERSIGN_REVIEWER_TOKEN"] = world.github.token("maintainer");

  const auto result = doctor(world).expect(1);
  const auto failed = listed(result, "failed");
  CAPTURE(failed);
  for (const auto* fault : {"route-issue.yml is missing", "Actions is turned off", "forbids squash", "not its id",
                            "state: ", "agent codex: ", "Both tokens belong to maintainer", "no model key"}) {
    CHECK(rig::contains(failed, fault));
  }
  CHECK(rig::contains(listed(result, "warning"), "agent-score-update.yml has drifted"));
  CHECK(rig::contains(listed(result, "warning"), "without a review"));
  CHECK(rig::contains(listed(result, "warning"), "a write token by default"));
  CHECK(rig::contains(listed(doctor(world, {"--fix"}), "fixed"), "route-issue.yml"));
  CHECK(rig::contains(rig::read_file(clone.path / ".github/workflows/agent-score-update.yml"), "'Lint'"));
}

TEST_CASE("doctor --fix leaves the clone of a repository with a similar name alone") {
  rig::World world;
  const auto other = install_into(world, world.github.create("acme/shop-docs"));
  other.write({{".github/workflows/route-issue.yml", std::nullopt}});
  CHECK(rig::contains(listed(doctor(world, {"--fix", "--repo", "acme/shop"}), "skipped"), "Run doctor in a clone"));
  CHECK_FALSE(exists(other.path / ".github/workflows/route-issue.yml"));
}

TEST_CASE("doctor names the permissions that a token lacks") {
  rig::World world;
  SECTION("a narrow personal token") {
    world.env["GITHUB_TOKEN"] = world.github.token({.login = "maintainer",
                                                    .permissions = rig::Env{{"contents", "read"},
                                                                            {"pull_requests", "write"},
                                                                            {"issues", "write"},
                                                                            {"statuses", "write"},
                                                                            {"actions", "read"}}});
    CHECK(rig::contains(listed(doctor(world).expect(1), "failed"), "lacks contents: write, checks: read\n"));
  }
  SECTION("an App") {
    world.use_app();
    world.github.site.app.permissions["statuses"] = "read";
    CHECK(rig::contains(listed(doctor(world).expect(1), "failed"), "lacks statuses: write\n"));
  }
  SECTION("no token") {
    world.env.erase("GITHUB_TOKEN");
    CHECK(listed(doctor(world).expect(1), "failed").starts_with("token: "));
  }
}

TEST_CASE("doctor checks a hub and its products against each other") {
  rig::World world;
  world.env.erase("GITHUB_REPOSITORY");
  const auto listed_product = world.github.create("acme/app");
  install_into(world, world.repo, {"--hub", "acme/app", "acme/gone"});
  const auto failed = listed(doctor(world).expect(1), "failed");
  for (const auto* fault : {"acme/app has no dispatcher", "acme/gone", "cannot reach another repository"}) {
    CHECK(rig::contains(failed, fault));
  }

  listed_product->secrets = {"ORCHESTRATOR_PAT"};
  install_into(world, listed_product, {"--product", "acme/shop"});
  CHECK(doctor(world).expect().json()["tier"] == "product");
  install_into(world, world.github.create("acme/site"), {"--product", "acme/shop"});
  CHECK(rig::contains(listed(doctor(world).expect(1), "failed"), "does not serve acme/site"));
}
