#include "installed.hpp"

namespace {

const rig::Files orchestrator{
    {"ops/orchestrator/routing-policy.json", R"({
      "defaults": {"mode": "single", "max_rounds": 3, "auto_merge_after_hours": 24, "fallback_implementer": "codex"},
      "label_rules": [
        {"match": {"labels": ["security", "say \"hi\""]}, "assign": {"mode": "dual-agent", "lead": null}, "telegram_tier": "decision"},
        {"match": {"labels": ["docs"]}, "assign": {"implementer": "cowork"}, "max_rounds": 1}],
      "score_thresholds": {"lead_min_gap": 0.1},
      "repo_overrides": {"app": {"implementer": "claude"}}})"},
    {"ops/orchestrator/agent-scores.json", R"({
      "agents": {"claude": {"ci_pass": 11, "ci_total": 14}, "codex": {"ci_pass": 10, "ci_total": 10}},
      "history": [{"ts": "2026-04-01T10:00:00.120Z", "agent": "claude", "repo": "app", "type": "ci_pass"},
                  {"ts": "2026-04-02T10:00:00.000Z", "agent": "claude", "repo": "app", "type": "ci_fail"},
                  {"ts": "2026-04-02T10:00:00.000Z", "agent": "claude", "repo": "app", "type": "ci_fail"},
                  {"ts": "2026-04-03T10:00:00.000Z", "agent": "claude", "repo": "app", "type": "ci_fail"},
                  {"ts": "2026-04-04T10:00:00.000Z", "agent": "claude", "repo": "app", "type": "merge"}]})"},
    {"ops/orchestrator/managed-repos.json",
     R"({"repos": [{"type": "orchestrator", "repoSlug": "acme/shop"}, {"type": "product-repo", "repoSlug": "Acme/App"}]})"}};

}  // namespace

TEST_CASE("import carries the policy, the real history and the repositories, once, and names the rest") {
  rig::World world(orchestrator);
  const auto clone = world.clone();
  world.run({"import", "--dry-run"}).expect();
  CHECK(clone.git({"status", "--porcelain"}).empty());
  CHECK(world.state().is_null());

  const auto result = world.run({"import"}).expect();
  for (const auto* left :
       {"auto_merge_after_hours", "score_thresholds", "'cowork'", "1 event of type merge", "made-up"}) {
    CHECK(result.says(left));
  }
  const auto config = rig::read_file(clone.path / ".github/countersign.toml");
  for (const auto* part :
       {"[hub]\nrepos = [\n  \"acme/app\",\n]",
        "[work]\ndefault_agent = \"codex\"\nmax_rounds = 3\nmode = \"single-agent\"\n",
        "labels = [\"security\"]\nrepos = [\"acme/app\"]\nagent = \"claude\"\nmode = \"dual-agent\"\n",
        "labels = [\"say \\\"hi\\\"\"]\nmode = \"dual-agent\"\ntier = \"decision\"\n"}) {
    CHECK(rig::contains(config, part));
  }

  CHECK(world.run({"import", "--format", "json"}).expect().json()["new_builds"] == 0);
  CHECK(rig::read_file(clone.path / ".github/countersign.toml") == config);
  const auto agents = world.run({"scores", "--format", "json"}).expect().json()["agents"];
  CHECK(agents["claude"]["builds"] == 4);
  CHECK(agents["claude"]["breaker"] == "closed");
  CHECK(agents["codex"]["builds"] == 0);
}

TEST_CASE("import leaves the user's own sections, and bad input changes nothing") {
  rig::World world(orchestrator);
  const std::string own = "[hub]\nrepos = ['acme/site']\n[work]\nmax_rounds = 1\n";
  world.configure(own);
  const auto clone = world.clone();
  CHECK(world.run({"import", "nowhere"}).expect(2).says("routing-policy.json"));
  clone.write({{"ops/orchestrator/routing-policy.json", R"({"defaults": {"mode": "triple"}})"}});
  CHECK(world.run({"import"}).expect(2).says("defaults.mode"));
  const std::vector<std::string> labels(1001, "bug");
  clone.write({{"ops/orchestrator/routing-policy.json",
                rig::Json{{"label_rules", {{{"match", {{"labels", labels}}}}}}}.dump()}});
  CHECK(world.run({"import"}).expect(2).says("over 1,000 rules"));
  CHECK(world.state().is_null());

  clone.write(orchestrator);
  CHECK(world.run({"import"}).expect(1).says("by hand"));
  CHECK(rig::read_file(clone.path / ".github/countersign.toml") == own);
}
