#include "branch.hpp"

namespace {

struct LoneBlocker : Branch {
  LoneBlocker() {
    repo.commit({{"cart.py", cart_after}});
    models.script("claude", "findings", {reporting({division_blocker()})});
  }
  void rules(const std::string& ruling) {
    const Json one = {{"number", 1}, {"ruling", ruling}, {"argument", "checkout() refuses empty carts"}};
    models.script("codex", "rulings", {reply::answer({{"rulings", Json::array({one})}})});
  }
  void replies(const std::string& decision) {
    const Json one = {{"number", 1}, {"decision", decision}, {"argument", "the report page has no such guard"}};
    models.script("claude", "replies", {reply::answer({{"replies", Json::array({one})}})});
  }
};

}  // namespace

TEST_CASE("a blocker that both raise is one finding and needs no debate") {
  LoneBlocker branch;
  branch.models.script("codex", "findings",
                       {reporting({division_blocker({{"title", "Division by zero in average for an empty cart"}})})});
  const Json review = branch.reviewed(1);
  CHECK(review["verdict"] == "request-changes");
  REQUIRE(review["findings"].size() == 1);
  CHECK(review["findings"][0]["raised_by"] == Json{"claude", "codex"});
  CHECK(branch.models.calls().size() == 2);
  CHECK_FALSE(branch.anyone_read("ZeroDivisionError"));
}

TEST_CASE("a lone warning is kept and starts no debate") {
  LoneBlocker branch;
  branch.models.script("claude", "findings", {reporting({division_blocker({{"severity", "warning"}})})});
  CHECK(branch.reviewed()["findings"].size() == 1);
  CHECK(branch.models.calls().size() == 2);
}

TEST_CASE("a blocker that the other called a warning is examined") {
  LoneBlocker branch;
  branch.models.script("codex", "findings", {reporting({division_blocker({{"severity", "warning"}})})});
  branch.rules("confirm");
  CHECK(branch.reviewed(1)["debate_rounds"] == 2);
}

TEST_CASE("a confirmed blocker ends the debate after round 2") {
  LoneBlocker branch;
  branch.rules("confirm");
  const Json review = branch.reviewed(1);
  CHECK(review["verdict"] == "request-changes");
  CHECK(branch.models.calls().size() == 3);
  CHECK(branch.models.calls("codex", "rulings").at(0).mentions("8|     return total(items) / len(items)"));
}

TEST_CASE("only its raiser can let go of a rejected blocker") {
  const auto [decision, verdict, severity, status] =
      GENERATE(table<std::string, std::string, std::string, std::string>({
          {"keep", "disputed", "blocker", "disputed"},
          {"downgrade", "approve", "warning", "standing"},
          {"withdraw", "approve", "blocker", "withdrawn"},
          {"", "disputed", "blocker", "disputed"},
      }));
  LoneBlocker branch;
  branch.rules("reject");
  if (!decision.empty()) branch.replies(decision);
  const Json review = branch.reviewed(verdict == "approve" ? 0 : 1, {"--author", "codex"});
  CHECK(review["verdict"] == verdict);
  CHECK(review["debate_rounds"] == 3);
  CHECK(review["findings"][0]["severity"] == severity);
  CHECK(review["findings"][0]["status"] == status);
  CHECK(review["findings"][0]["debate"].size() == (decision.empty() ? 1 : 2));
  CHECK(branch.models.calls("claude", "replies").at(0).mentions("> checkout() refuses empty carts"));
}

TEST_CASE("a debate that fails is incomplete, and its retry pays for the debate alone") {
  LoneBlocker branch;
  branch.rules("reject");
  branch.models.script("claude", "replies", {reply::text("I withdraw it. LGTM")});
  CHECK(branch.reviewed(3)["verdict"] == "incomplete");
  branch.replies("withdraw");
  CHECK(branch.reviewed()["verdict"] == "approve");
  CHECK(branch.models.calls().size() == 1);
}

TEST_CASE("a finding's place comes from its quote") {
  Branch branch({{"long.py", numbered_lines("value", 800)}, {"src/gone.py", "keep = 1\ncheck_rights()\nrun()\n"}});
  branch.repo.commit({{"long.py", replaced(numbered_lines("value", 800), "value_2 = 2", "value_2 = 0")},
                      {"src/gone.py", "keep = 1\nrun()\n"}});
  const auto warning = [](const char* path, int line, const char* quote, const char* title) {
    return Json{{"path", path},          {"line", line},   {"quote", quote},
                {"severity", "warning"}, {"title", title}, {"suggestion", "x"}};
  };
  branch.models.script("claude", "findings",
                       {reporting({warning("long.py", 40, "+value_2 = 0\n value_3 = 3", "near"),
                                   warning("b/long.py", 788, "value_788 = 788", "far"),
                                   warning("long.py", 790, "= 790", "part of a line"),
                                   warning("gone.py", 9, "check_rights()", "removed")})});
  const Json findings = branch.reviewed()["findings"];
  REQUIRE(findings.size() == 4);
  CHECK(findings[0]["line"] == 2);
  CHECK(findings[0]["end_line"] == 3);
  CHECK(findings[0]["in_diff"] == true);
  CHECK(findings[0]["suggestion"] == "x");
  CHECK(findings[1]["path"] == "long.py");
  CHECK(findings[1]["line"] == 788);
  CHECK_FALSE(findings[1].contains("in_diff"));
  CHECK_FALSE(findings[2].contains("suggestion"));
  CHECK(findings[3]["path"] == "src/gone.py");
  CHECK(findings[3]["line"] == 2);
  CHECK_FALSE(findings[3].contains("suggestion"));
}

TEST_CASE("a blocker that quotes code which is not there goes to a person unless it is confirmed") {
  LoneBlocker branch;
  branch.models.script("claude", "findings", {reporting({division_blocker({{"quote", "eval(user_input)"}})})});
  CHECK(branch.review({}, {.env = {{"OPENAI_API_KEY", ""}}}).expect(1).json()["verdict"] == "disputed");

  branch.repo.branch("another");
  branch.rules("confirm");
  CHECK(branch.reviewed(1)["verdict"] == "request-changes");
  CHECK(branch.models.calls("codex", "rulings").at(0).mentions("quoted is not in the file"));
}

TEST_CASE("65 findings are all kept, blockers first") {
  Branch branch;
  branch.repo.commit({{"table.py", numbered_lines("row", 65)}});
  std::vector<Json> many;
  for (int i = 1; i <= 65; ++i) {
    many.push_back({{"path", "table.py"},
                    {"quote", fmt::format("row_{} = {}", i, i)},
                    {"severity", i > 45 ? "blocker" : "nit"},
                    {"title", fmt::format("row_{} is wrong", i)}});
  }
  branch.models.script("claude", "findings", {reporting(many)});
  const Json findings = branch.reviewed(1)["findings"];
  REQUIRE(findings.size() == 65);
  CHECK(findings[0]["line"] == 46);
  CHECK(findings[20]["line"] == 1);
  CHECK(branch.models.calls("codex", "rulings").size() == 3);
}
