#include <catch2/catch_test_macros.hpp>

#include "standin/models/model_server.hpp"
#include "support/sandbox.hpp"

namespace {

using rig::Json;
namespace reply = standin::reply;

std::string cart_source(const std::string& divisor, const std::string& rounding) {
  return "def average(total, items):\n    return total / " + divisor + "\n" + std::string(30, '\n') +
         "def cents(amount):\n    return " + rounding + "(amount * 100)\n";
}

// Two bug fixes among commits that only look like one.
struct History {
  standin::ModelServer models;
  rig::Sandbox box;
  rig::Checkout checkout = box.checkout({{"cart.py", cart_source("len(items)", "int")}});
  std::string first_fix;

  History() {
    box.use(models);
    first_fix = checkout.commit({{"cart.py", cart_source("max(1, len(items))", "int")},
                                 {"tests/test_[cart].py", "def test_GIVEAWAY(): pass\n"},
                                 {"CHANGES.md", "GIVEAWAY\n"}},
                                "Fix the crash on an empty cart GIVEAWAY");
    checkout.commit({{"tax.py", "rate = 1\n"}}, "Fix missing tax");
    checkout.commit({{"tax.py", "rate = 1  # percent\n"}}, "Fix a typo");
    checkout.commit({{"tax.py", "rate = 2\n"}}, "Add a prefix");
    checkout.commit({{"tax.py", std::string(40, '\n')}}, "Fix everything");
    checkout.commit({{"cart.py", cart_source("max(1, len(items))", "round")}}, "fix: round cents");
  }

  rig::Result eval(rig::Args args, int code = 0) const {
    args.insert(args.begin(), {"eval", "--format", "json"});
    return box.run(args).expect(code);
  }
};

Json cart_blocker(int line, const std::string& title) {
  return {{"path", "cart.py"}, {"line", line}, {"severity", "blocker"}, {"title", title}, {"body", title}};
}

Json recorded(const std::string& text, const std::vector<int>& matches) {
  return {{"text", text}, {"matches", matches}};
}

}  // namespace

TEST_CASE_METHOD(History, "small bug fixes become cases") {
  eval({"--from-history", "cases.json", "--dry-run"});
  CHECK_FALSE(exists(box.cwd / "cases.json"));
  eval({"--from-history", "cases.json"});
  const auto cases = Json::parse(rig::read_file(box.cwd / "cases.json")).at("cases");
  REQUIRE(cases.size() == 2);
  CHECK(cases[1].at("base") == first_fix);
  CHECK(cases[1].at("defects").at(0).at("places") ==
        Json::array({{{"path", "cart.py"}, {"line", 2}, {"end_line", 2}}}));
  CHECK(eval({"--from-history", "cases.json"}, 2).says("exists"));
  CHECK(eval({"--from-history", "--limit", "1"}).json().at("cases").size() == 1);
}

TEST_CASE_METHOD(History, "each reviewer is measured alone and with the other, and nothing is bought twice") {
  eval({"--from-history", "cases.json"});
  models.script_with("claude", "findings", [](const standin::ModelCall& call) {
    if (!call.mentions("total / len(items)")) return reply::answer();
    return reply::answer({{"findings", {cart_blocker(2, "Division by zero"), cart_blocker(20, "Blank lines")}}});
  });
  models.script_with("codex", "rulings", [](const standin::ModelCall&) {
    return reply::answer(
        {{"rulings", {{{"number", 1}, {"ruling", "confirm"}}, {{"number", 2}, {"ruling", "reject"}}}}});
  });
  models.script("claude", "replies", {reply::answer({{"replies", {{{"number", 1}, {"decision", "withdraw"}}}}})});

  CHECK(eval({"cases.json", "--dry-run"}).json().at("estimated_usd") > 0);
  CHECK(models.calls().empty());

  const auto lineups = eval({"cases.json"}).json().at("lineups");
  REQUIRE(lineups.size() == 3);
  CHECK(lineups[0].at("precision") == 0.5);
  CHECK(lineups[0].at("recall") == 0.5);
  CHECK(lineups[1].at("precision").is_null());
  CHECK(lineups[1].at("recall") == 0);
  CHECK(lineups[2].at("reviewers") == Json{"claude", "codex"});
  CHECK(lineups[2].at("precision") == 1);
  CHECK(lineups[2].at("cost_usd") > lineups[0].at("cost_usd"));
  for (const auto& call : models.calls()) CHECK_FALSE(call.mentions("GIVEAWAY"));

  models.forget_calls();
  CHECK(eval({"cases.json"}).json().at("lineups").at(2).at("seconds") == lineups[2].at("seconds"));
  CHECK(eval({"cases.json", "--reviewer", "Claude"}).json().at("lineups").at(0).at("recall") == 0.5);
  CHECK(models.calls().empty());
}

TEST_CASE_METHOD(History, "a run stops at its budget or at an outage, and the next one goes on") {
  eval({"--from-history", "cases.json"});
  models.script("", "findings", {reply::answer().costing(5000)});
  const auto stopped = eval({"cases.json", "--max-cost", "0.29"}, 3).json();
  CHECK(stopped.at("scored") == 1);
  CHECK(stopped.at("spent_usd") <= 0.29);
  const auto bought = models.calls().size();

  models.script("codex", "", {reply::quota()});
  CHECK(eval({"cases.json"}, 3).says("out of quota"));
  models.script("codex", "", {reply::answer()});
  CHECK(eval({"cases.json"}).json().at("scored") == 2);
  CHECK(bought == 5);
  CHECK(models.calls().size() == 8 + 1);
}

TEST_CASE_METHOD(History, "a mistake in the list is found before anything is spent") {
  const auto list = [&](const std::string& last) {
    rig::write_file(
        box.cwd / "cases.json",
        "\xEF\xBB\xBF{\"cases\": [{\"base\": \"HEAD\", \"head\": \"HEAD~1\", \"defects\": []},\r\n" + last + "]}");
    return eval({"cases.json"}, 2);
  };
  CHECK(list(R"({"base": "HEAD", "head": "gone", "defects": []})").says("no commit gone"));
  CHECK(list(R"({"base": "HEAD", "head": "HEAD~1", "defects": [{"text": "a", "place": []}]})").says("\"place\""));
  CHECK(list(R"({"base": "HEAD", "head": "HEAD~1", "defects": [{"text": "a", "places": [{"path": "Cart.py"}]}]})")
            .says("no file Cart.py"));
  CHECK(eval({}, 2).says("give one of"));
  CHECK(models.calls().empty());
}

TEST_CASE("a replay scores matching, and one reviewer against two") {
  const rig::Sandbox box;
  const Json reviews = {
      {"first",
       {recorded("average divides by zero for an empty cart", {0}),
        recorded("The session cookie lacks the secure flag", {1}), recorded("Rename tmp", {})}},
      {"second",
       {recorded("An empty cart makes average divide by zero", {0}),
        recorded("Logins can be stolen over plain HTTP", {1}), recorded("Refunds skip the audit log", {2})}}};
  Json pull = {{"known_issues", Json::array({{}, {}, {}, {}})}, {"reviews", reviews}};
  const auto replay = [&] {
    rig::write_file(box.cwd / "recorded.json", Json{{"pull_requests", {pull}}}.dump());
    return box.run({"eval", "--replay", "recorded.json", "--format", "json"});
  };
  const auto result = replay().expect().json();
  const auto figures = [&](const char* key) {
    return Json{result.at(key).at("precision"), result.at(key).at("recall")};
  };
  CHECK(figures("matching") == Json{1, 0.5});
  CHECK(figures("one_reviewer") == Json{5.0 / 6, 5.0 / 8});
  CHECK(figures("union") == Json{0.8, 0.75});
  CHECK(figures("agreed") == Json{1, 0.25});

  pull["reviews"]["first"][0]["matches"] = {4};
  CHECK(replay().expect(2).says("known_issues"));
}
