#include <catch2/catch_test_macros.hpp>

#include "core/text.hpp"
#include "github/pull_parts.hpp"

using namespace cs;

namespace {

// GraphQL nodes for one commit. An upper-case state is a conclusion unless it is a status.
struct Head {
  json::Value suites = json::array();
  json::Value contexts = json::array();
  int last_id = 0;

  static json::Value in_state(json::Value node, const std::string& state) {
    const bool ended = state != "QUEUED" && state != "IN_PROGRESS";
    node.set("status", ended ? "COMPLETED" : state).set("conclusion", ended ? json::Value(state) : json::Value());
    return node;
  }

  std::string run(const std::string& workflow, const std::string& state, const char* event = "pull_request") {
    auto id = std::to_string(++last_id);
    auto node = json::object({{"id", id}});
    if (!workflow.empty()) {
      node.set("workflowRun", json::object({{"databaseId", last_id},
                                            {"event", event},
                                            {"url", ""},
                                            {"workflow", json::object({{"id", workflow}, {"name", workflow}})}}));
    }
    suites.push(in_state(node, state));
    return id;
  }

  void job(const std::string& suite, const char* name, const char* state, int minute = 0) {
    contexts.push(in_state(json::object({{"__typename", "CheckRun"},
                                         {"databaseId", ++last_id},
                                         {"name", name},
                                         {"startedAt", Time(Seconds(60 * minute))},
                                         {"completedAt", Time(Seconds(60 * minute + 30))},
                                         {"checkSuite", json::object({{"id", suite}})}}),
                           state));
  }

  std::string seen() const {
    constexpr std::array results{"pending", "awaiting", "passed", "failed", "neutral", "cancelled"};
    const json::Document nodes(json::array({contexts, suites}).dump(), "nodes");
    Pull pull;
    github::read_checks(nodes.root().at(0).items(), nodes.root().at(1).items(), pull);
    std::vector<std::string> words;
    words.reserve(pull.checks.size());
    for (const auto& check : pull.checks)
      words.push_back(check.name + ":" + results.at(static_cast<int>(check.result)));
    return text::join(words, " ");
  }
};

}  // namespace

TEST_CASE("a workflow run counts before it has jobs, but an app's unused suite does not") {
  Head head;
  head.run("", "QUEUED");
  head.run("countersign review", "QUEUED");
  head.run("Lint", "QUEUED");
  head.run("Fork", "ACTION_REQUIRED");
  head.run("Broken", "STARTUP_FAILURE");
  head.job(head.run("CI", "IN_PROGRESS"), "build", "SUCCESS");
  CHECK(head.seen() == "build:passed Lint:pending Fork:awaiting Broken:failed CI:pending");
}

TEST_CASE("only our own Actions jobs are left out") {
  Head head;
  head.job(head.run("Mixed", "SUCCESS"), "countersign step", "SUCCESS");
  head.job(head.run("", "FAILURE"), "countersign coverage", "FAILURE");
  CHECK(head.seen() == "countersign coverage:failed");
}

TEST_CASE("a re-run replaces its job, and nothing else does") {
  Head head;
  const auto first = head.run("CI", "FAILURE");
  head.job(first, "test", "FAILURE");
  SECTION("a later attempt") {
    head.job(first, "test", "SUCCESS", 5);
    CHECK(head.seen() == "test:passed");
  }
  SECTION("a job of the same name beside it") {
    head.job(first, "test", "SUCCESS");
    CHECK(head.seen() == "test:failed test:passed");
  }
  SECTION("another workflow or event") {
    head.job(head.run("Other", "SUCCESS"), "test", "SUCCESS", 5);
    head.job(head.run("CI", "SUCCESS", "push"), "test", "SUCCESS", 5);
    CHECK(head.seen() == "test:failed test:passed test:passed");
  }
  SECTION("a later run that skips it") {
    head.job(head.run("CI", "SKIPPED"), "test", "SKIPPED", 5);
    CHECK(head.seen() == "test:failed test:neutral");
  }
}

TEST_CASE("a cancelled run stands until a later one does its work") {
  Head head;
  const auto first = head.run("CI", "CANCELLED");
  head.job(first, "test (${{ matrix.os }})", "CANCELLED");
  CHECK(head.seen() == "test (${{ matrix.os }}):cancelled");
  head.job(head.run("CI", "SUCCESS"), "test (linux)", "SUCCESS");
  CHECK(head.seen() == "test (linux):passed");
}

TEST_CASE("a conclusion that we do not know is never green") {
  Head head;
  head.job(head.run("", "SUCCESS"), "test", "SOMETHING_NEW");
  CHECK(head.seen() == "test:pending");
}
