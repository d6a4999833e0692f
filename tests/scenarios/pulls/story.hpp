#pragma once

#include <catch2/catch_test_macros.hpp>

#include "support/world.hpp"

namespace reply = standin::reply;
using standin::request_to;

inline const std::string merge_label = "auto-merge-when-ready";

// A world with one open pull request.
struct Story : rig::World {
  explicit Story(const standin::NewPull& wanted = {}, standin::GitHubOptions options = {})
      : World({{"README.md", "# Shop\n"}}, options), opened(repo.open_pull(wanted)), number(opened.number) {}

  standin::gh::Event opened;
  int number;

  standin::gh::Pull& pull() const { return repo.pull(number); }
  std::string status() const { return repo.status(pull().head).value_or(standin::gh::Status{.state = "none"}).state; }
  std::string phase_after(const standin::gh::Event& event) { return step(event).expect().outputs.at("phase"); }
  rig::Json explain() const {
    return run({"explain", "--pr", std::to_string(number), "--format", "json"}).expect().json();
  }

  void raise(const std::vector<rig::Json>& findings, const std::string& agent = "") {
    models.script(agent, "findings", {reply::answer({{"findings", findings}})});
  }
  void approve_and_pass() {
    step(opened).expect();
    REQUIRE(phase_after(repo.pass_ci(number)) == "approved");
  }
};

inline rig::Json cart_blocker(int line = 2, const std::string& title = "An empty cart gives an integer") {
  return {{"path", "src/cart.py"}, {"line", line}, {"severity", "blocker"}, {"title", title}, {"body", "Fails on []."}};
}
