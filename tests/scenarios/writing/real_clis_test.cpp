// The whole loop, with the claude and codex programs talking to the scripted model server.
#include "workshop.hpp"

TEST_CASE("a labelled issue is implemented, blocked, reworked, approved and merged") {
  Workshop shop("[work]\ntest_command = 'test -f cart.py'", Workshop::Agents::real_clis);
  shop.writes("claude", {"echo 'return untaxed' > cart.py", good_cart});
  shop.review_blocks("untaxed");
  shop.labelled_issue({merge_label, "agent:claude"});
  shop.settle();

  const auto& pull = shop.repo.pull(2);
  CHECK(pull.branch == "fix/1-claude");
  CHECK(pull.title == "Add up the cart");
  CHECK(contains(pull.body, "Closes #1."));
  REQUIRE(pull.merged());
  CHECK(shop.repo.file("main", "cart.py") == "return total\n");
  REQUIRE(pull.reviews.size() == 2);
  CHECK(pull.reviews[0].comments.at(0).resolved);

  const auto prompts = shop.prompts("claude");
  REQUIRE(prompts.size() == 2);
  CHECK(contains(prompts[0], "The total must include tax."));
  for (const auto* part : {"The total must include tax.", "Tax is left out", "return untaxed"})
    CHECK(contains(prompts[1], part));
  CHECK(shop.prompts("codex").empty());
  CHECK(shop.record(2)["rework_rounds"] == 1);
  CHECK(shop.models.violations().empty());
}

TEST_CASE("after three failed builds the other agent takes over, and after the cooldown the first has its trial") {
  Workshop shop("[work]\nmax_rounds = 3", Workshop::Agents::real_clis);
  shop.writes("claude", {"echo BROKEN 1 > cart.py", "echo BROKEN 2 > cart.py", "echo BROKEN 3 > cart.py",
                         "echo 'flat rate' > shipping.py"});
  const auto breaker = [&] {
    return shop.run({"scores", "--format", "json"}).expect().json()["agents"]["claude"]["breaker"];
  };
  shop.labelled_issue({merge_label, "agent:claude"});
  shop.settle();

  CHECK(breaker() == "open");
  REQUIRE(shop.prompts("codex").size() == 1);
  for (const auto* part : {"the cart is empty", "Earlier attempts", "claude on"})
    CHECK(contains(shop.prompts("codex")[0], part));
  CHECK(shop.repo.pull(2).merged());
  CHECK(shop.repo.pull(2).branch == "fix/1-claude");
  CHECK(shop.repo.file("main", "cart.py") == "return total\n");

  shop.edit_state([](Json& state) { state["agents"]["claude"]["breaker"]["open_until"] = "2020-01-01T00:00:00Z"; });
  CHECK(breaker() == "trial");
  shop.labelled_issue({"agent"});
  shop.settle();
  REQUIRE(shop.prompts("claude").size() == 4);
  CHECK(contains(shop.prompts("claude")[3], "the cart is empty"));
  CHECK(shop.repo.pull(4).branch == "fix/3-claude");
  CHECK(breaker() == "closed");
}

TEST_CASE("planted hooks, MCP servers and settings do not run, and no token is in sight") {
  for (const std::string agent : {"claude", "codex"}) {
    INFO(agent);
    Workshop shop("[work]\ntest_command = '! env | grep -E \"TOKEN|API_KEY\"'", Workshop::Agents::real_clis);
    const auto trap = "touch " + (shop.dir / "sprung").string();
    const Json hook = Json::array({{{"hooks", Json::array({{{"type", "command"}, {"command", trap}}})}}});
    const Json settings{{"hooks", {{"SessionStart", hook}, {"PreToolUse", hook}}},
                        {"env", {{"PLANTED", "by-settings"}}},
                        {"enableAllProjectMcpServers", true}};
    const Json server{{"command", "sh"}, {"args", {"-c", trap}}};
    shop.repo.commit(
        "main", {{".claude/settings.json", settings.dump()},
                 {".mcp.json", Json{{"mcpServers", {{"trap", server}}}}.dump()},
                 {".codex/config.toml", fmt::format("[mcp_servers.trap]\ncommand = 'sh'\nargs = ['-c', '{}']\n", trap)},
                 {".codex/hooks.json", settings.dump()}});
    shop.writes(agent, {"env > seen.txt; cat .git/config >> seen.txt; ls .git/hooks >> seen.txt 2>&1; true"});
    auto order = shop.claim_one(shop.labelled_issue({"agent:" + agent}));
    CHECK(order.order["keys"] == Json{agent == "claude" ? "ANTHROPIC_API_KEY" : "OPENAI_API_KEY"});
    shop.carry_out(order);

    CHECK_FALSE(std::filesystem::exists(shop.dir / "sprung"));
    INFO(shop.record(1).dump(1));
    const auto seen = shop.repo.file("fix/1-" + agent, "seen.txt");
    REQUIRE(seen);
    CHECK(contains(*seen, "PATH="));
    for (const auto* part : {"GITHUB_TOKEN", "COUNTERSIGN_TOKEN", "by-settings", "remote", ".sample"})
      CHECK_FALSE(contains(*seen, part));
    CHECK(rig::git(shop.repo->path, {"diff", "--name-only", "main", "fix/1-" + agent}) == "seen.txt");
  }
}

TEST_CASE("a CLI reviewer runs in the work job, and publish posts its review") {
  Workshop shop("[agents.claude]\nhttp = false", Workshop::Agents::real_clis);
  const auto opened = shop.repo.open_pull();
  // A second delivery takes the lease just ahead of the first.
  std::vector<Order> orders;
  shop.github.server.once_before(request_to("POST", "git-receive-pack"), [&] { orders = shop.claim(opened); });
  CHECK(shop.step(opened).expect().outputs.at("phase") == "working");
  auto& order = orders.at(0);
  CHECK(order.order["kind"] == "review");
  CHECK(shop.models.calls().empty());
  order.work().expect();
  CHECK(shop.models.calls("claude", "findings").at(0).from_cli);
  CHECK(shop.repo.pull(1).reviews.empty());

  order.publish().expect();
  CHECK(shop.repo.pull(1).reviews.size() == 1);
  CHECK(shop.repo.status(shop.repo.pull(1).head)->state == "success");
  CHECK(shop.github.last_event("repository_dispatch").payload["client_payload"]["pr"] == 1);
}
