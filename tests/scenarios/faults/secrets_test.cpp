// Every secret that countersign reads is set at once, as on a founder's own machine.
#include <fmt/format.h>

#include <catch2/catch_test_macros.hpp>

#include "scene.hpp"

namespace faults {
namespace {

using Names = std::set<std::string>;
const std::vector<std::string> none;

void plant_every_secret(Scene& scene) {
  scene.use(scene.webhooks);
  scene.use_app();
  scene.use_reviewer();
  for (const char* name : {"GH_TOKEN", "GH_PAT", "ORCHESTRATOR_PAT", "MAESTRO_REVIEWER_GH_TOKEN"})
    scene.env[name] = scene.github.token("automation");
  scene.env["CLAUDE_CODE_OAUTH_TOKEN"] = "dummy-claude-login";
  scene.env["CODEX_API_KEY"] = "dummy-codex-key";
  scene.env["CODEX_AUTH_JSON"] = R"({"tokens":{"access_token":"dummy-codex-login"}})";
}

// The variables whose values stand in `text`.
Names secrets_in(const Scene& scene, const std::string& text) {
  Names found;
  for (const auto& [name, value] : scene.env) {
    if (rig::is_secret_name(name) && !name.ends_with("_ID") && rig::contains(text, value)) found.insert(name);
  }
  for (const auto& [token, owner] : scene.github.site.tokens) {
    if (rig::contains(text, token)) found.insert("a token of " + owner.login);
  }
  return found;
}

}  // namespace

TEST_CASE("a child process gets its own credentials alone, and none as an argument") {
  Scene scene(R"(
[agents.real-claude]
runtime = "claude"
[agents.real-codex]
runtime = "codex"
[review]
reviewers = ["real-claude", "real-codex"]
[work]
setup_command = "set-up"
test_command = "tests"
[visual]
browser = "browser"
)");
  plant_every_secret(scene);
  const Names claudes{"ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN"};
  const std::map<std::string, Names> entitled{{"claude", claudes},
                                              {"codex", {"OPENAI_API_KEY", "CODEX_API_KEY"}},
                                              {"scripted-agent", {"ANTHROPIC_API_KEY"}},
                                              {"set-up", {}},
                                              {"tests", {}},
                                              {"serve", {}},
                                              {"browser", {}}};
  for (const auto& [child, names] : entitled) {
    rig::write_file(scene.dir / "agent" / (child + ".env"), "");
    scene.install(
        child, fmt::format("#!/bin/sh\nenv >> {0}.env\necho \"$@\" >> {0}.args\n{1}\n",
                           (scene.dir / "agent" / child).string(), child == "scripted-agent" ? "touch cart.py" : ""));
  }
  const rig::Checkout clone = scene.clone();
  clone.branch("cart");
  clone.commit({{"cart.py", "total = 0\n"}});
  scene.type({"review", "--base", "main"});
  scene.type({"visual", "--base", "main", "--serve", "serve"});
  const standin::Server site([](const standin::Request&) { return standin::Response{200, "{}"}; });
  scene.type({"visual", "--before", site.url(), "--after", site.url()});
  scene.assign_issue();
  const Json claimed = scene.type({"claim", "--issue", "1", "--format", "json"}).expect().json();
  scene.type({"work", claimed.at("orders").at(0).at("lease")});

  INFO(scene.actions.jobs);
  for (const auto& [child, names] : entitled) {
    INFO(child);
    const std::string environment = rig::read_file(scene.dir / "agent" / (child + ".env"));
    REQUIRE(rig::contains(environment, "PATH="));
    Names held = secrets_in(scene, environment);
    CHECK(held.empty() == names.empty());
    for (const std::string& name : names) held.erase(name);
    CHECK(held == Names());
    CHECK(secrets_in(scene, rig::read_file(scene.dir / "agent" / (child + ".args"))) == Names());
  }
  CHECK(leaks(scene) == none);
}

TEST_CASE("secrets that a model or a build log repeats go no further") {
  Scene scene;
  plant_every_secret(scene);
  std::string all;
  for (const char* name :
       {"ANTHROPIC_API_KEY", "OPENAI_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN", "COUNTERSIGN_TOKEN",
        "COUNTERSIGN_REVIEWER_TOKEN", "TELEGRAM_BOT_TOKEN", "SLACK_WEBHOOK_URL", "DISCORD_WEBHOOK_URL"})
    all += scene.env.at(name) + " ";
  const Json finding{{"path", "cart.py"}, {"line", 1},   {"severity", "blocker"},
                     {"title", all},      {"body", all}, {"suggestion", all}};
  scene.models.script("claude", "findings", {standin::reply::answer({{"findings", {finding}}})});
  scene.models.script(
      "codex", "rulings",
      {standin::reply::answer({{"rulings", {{{"number", 1}, {"ruling", "confirm"}, {"argument", all}}}}})});
  scene.run_alone(scene.assign_issue());
  scene.run_alone(scene.github.last_event("pull_request", "opened"));
  scene.run_alone(scene.repo.fail_ci(2, "##[error]cannot sign in with " + all));
  scene.type({"explain", "--pr", "2", "--format", "json"}).expect();

  INFO(scene.actions.jobs);
  CHECK(rig::contains(scene.repo.pull(2).reviews.at(0).body, "redacted"));
  CHECK(rig::contains(scene.seen_by_agents(), "cannot sign in"));
  CHECK(leaks(scene) == none);
}

TEST_CASE("the search for leaks finds one") {
  Scene scene;
  scene.repo.commit("main", {{"notes.txt", scene.env.at("OPENAI_API_KEY")}});
  rig::write_file(scene.dir / "home/notes.txt", standin::Telegram::token);
  rig::write_file(scene.dir / "agent/seen.0", scene.env.at("COUNTERSIGN_TOKEN"));
  CHECK(leaks(scene) == std::vector<std::string>{"OPENAI_API_KEY in a commit", "TELEGRAM_BOT_TOKEN in a file",
                                                 "a token of automation in a child process"});
}

}  // namespace faults
