// A clone with a board of one ticket. Its developer is a shell script, and its reviewer is asked over HTTP.
#pragma once

#include <catch2/catch_test_macros.hpp>

#include "support/world.hpp"

struct TicketWorld : rig::World {
  static constexpr auto branch = "feat/T-042-add-up-the-cart";

  explicit TicketWorld(const rig::Json& delivery = rig::Json::object(), const std::string& toml = "") {
    use_reviewer();
    repo->ci = [](const std::string&) { return standin::gh::Job{}; };
    developer("echo total >> cart.txt");
    const rig::Json config{{"crossReview", {{"dev", {{"runtime", "script"}}}, {"reviewer", {{"runtime", "codex"}}}}},
                           {"orchestrator", {{"testCmd", {{"shop", "sh " + (dir / "tests.sh").string()}}}}},
                           {"delivery", delivery}};
    tests("grep -q total cart.txt");
    repo.commit("main", {{"config.json", config.dump()},
                         {"board/specs/T-042.md", "An empty cart costs nothing.\n"},
                         {"board/data.json", R"({"epics": [], "tickets": [{"id": "T-042", "name": "Add up the cart",
                            "desc": "Sum the prices.", "area": "shop", "status": "todo", "swag": "S"}]})"},
                         {".github/countersign.toml",
                          toml + "\n[agents.claude]\n[agents.codex]\n[agents.script]\n" + developer_runtime()}});
    checkout = clone();
  }

  // With COUNTERSIGN_REAL_DEVELOPER=1 the real claude runs the script in its shell, a second or two for each turn.
  std::string developer_runtime() {
    const auto script = (dir / "developer.sh").string();
    if (rig::sweep_size("COUNTERSIGN_REAL_DEVELOPER", 0) == 0)
      return "command = ['sh', '" + script + "']\nruntime = 'command'\n";
    install("claude");
    models.script_with("claude", "develop", [this, script](const standin::ModelCall& call) {
      if (call.turn > 0) return standin::reply::text("Done.");
      rig::write_file(dir / "prompt", call.prompt);
      return standin::reply::shell("sh " + script + " < " + (dir / "prompt").string());
    });
    return "runtime = 'claude'\nsandbox = false\n";  // the script writes its log outside the tree
  }

  void developer(const std::string& script) const {
    rig::write_file(dir / "developer.sh",
                    "cat >> " + (dir / "prompts").string() + "; echo =turn >> " + (dir / "prompts").string() + "\n" +
                        R"(echo '{"cost_usd": 0.05}' > "${COUNTERSIGN_USAGE_FILE:-/dev/null}")" + "\n" + script + "\n");
  }
  void tests(const std::string& script) const {
    rig::write_file(dir / "tests.sh", "echo =turn >> " + (dir / "test-runs").string() + "\n" + script + "\n");
  }
  std::string log(const std::string& name) const { return exists(dir / name) ? rig::read_file(dir / name) : ""; }
  int developer_runs() const { return rig::occurrences(log("prompts"), "=turn\n"); }
  int test_runs() const { return rig::occurrences(log("test-runs"), "=turn\n"); }

  // The reviewer objects while cart.txt's change holds a line that says "wrong".
  void review_strictly() {
    models.script_with("", "findings", [this](const standin::ModelCall&) {
      if (!rig::contains(rig::read_file(worktree().path / "cart.txt"), "wrong")) return standin::reply::answer();
      return standin::reply::answer({{"findings",
                                      {{{"path", "cart.txt"},
                                        {"line", 1},
                                        {"severity", "blocker"},
                                        {"severe", true},
                                        {"title", "The total is wrong"},
                                        {"body", "Two items cost as much as one."}}}}});
    });
    models.script("", "rulings", {standin::reply::answer({{"rulings", {{{"number", 1}, {"ruling", "confirm"}}}}})});
  }

  rig::Result go(rig::Args flags = {}) const {
    flags.insert(flags.begin(), {"run", "T-042"});
    return run(flags);
  }
  rig::Checkout worktree() const { return {dir / ".maestro-wt/T-042"}; }
  rig::Json tickets(const std::string& file = "data.json") const {
    return exists(cwd / "board" / file) ? rig::Json::parse(rig::read_file(cwd / "board" / file))["tickets"]
                                        : rig::Json::array();
  }
  std::string status() const { return tickets().at(0)["status"]; }
  void edit_ticket(const rig::Json& fields) const {
    auto ticket = tickets().at(0);
    ticket.merge_patch(fields);
    rig::write_file(cwd / "board/data.json", rig::Json{{"epics", rig::Json::array()}, {"tickets", {ticket}}}.dump());
  }

  void check_landed() const {
    REQUIRE(repo->pulls.size() == 1);
    const auto& pull = repo->pulls.begin()->second;
    CHECK(pull.merge_method == "squash");
    CHECK(tickets().empty());
    REQUIRE(tickets("archive.json").size() == 1);
    const auto archived = tickets("archive.json")[0];
    CHECK(archived["status"] == "done");
    CHECK(archived["swag"] == "S");
    CHECK(rig::contains(archived["evidence"].get<std::string>(), pull.merge_commit));
    CHECK(!exists(worktree().path));
    CHECK(checkout.git({"branch", "--list", "feat/*"}).empty());
    CHECK(repo.tip(branch).empty());
  }

  rig::Checkout checkout;
};
