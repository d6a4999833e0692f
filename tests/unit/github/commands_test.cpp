#include <catch2/catch_test_macros.hpp>

#include "codec/comment_commands.hpp"
#include "core/text.hpp"

using namespace cs;

namespace {

std::string kinds_in(std::string_view body) {
  std::vector<std::string> kinds;
  for (const auto& command : parse_commands(body)) kinds.emplace_back(name_of(command.kind));
  return text::join(kinds, " ");
}

}  // namespace

TEST_CASE("slash commands are read as people type them") {
  for (const auto* body :
       {"/hold", "  /HOLD  ", "\xEF\xBB\xBF/hold\r\n", "Wait.\r\n/hold until Monday", "/hold.", "/hold\u00a0please",
        "```\ncode\n```\n/hold", "> quoted\n\n/hold", "a stray ` mark\n/hold", "a list<codec>\n/hold"}) {
    CAPTURE(body);
    CHECK(kinds_in(body) == "hold");
  }
  const auto commands = parse_commands("/dismiss `A1B2`: it is checked above\r\n/dismiss #c3\r\n/review `ABCDEF0`");
  REQUIRE(commands.size() == 3);
  CHECK(commands[0].finding == "a1b2");
  CHECK(commands[0].text == "it is checked above");
  CHECK(commands[1].finding == "c3");
  CHECK(commands[2].head == "abcdef0");
  CHECK(parse_commands("/review https://example.com/a/b/commit/0123456789").at(0).head == "0123456789");
  CHECK(parse_commands("/review once more").at(0).head.empty());
}

TEST_CASE("a request for rework keeps all of its words") {
  CHECK(parse_commands("/rework use this:\r\n```\r\nx = 1\r\n```").at(0).text == "use this:\n```\nx = 1\n```");
  CHECK(parse_commands("The total is wrong.\n/rework").at(0).text == "The total is wrong.\n/rework");
  CHECK(kinds_in("REWORK\n/rework it") == "rework");
}

TEST_CASE("REWORK and 'changes requested' count as instructions") {
  for (const auto* body : {"REWORK", "rework: add a test", "**REWORK** the parser", "## Changes requested\n- a test",
                           "Changes requested: no null check in total()", "It fails on []. Please rework this.",
                           "@maintainer REWORK - see above", "Verdict: REWORK", "Needs rework."}) {
    CAPTURE(body);
    CHECK(kinds_in(body) == "rework");
  }
}

TEST_CASE("what is quoted, shown, denied or only mentioned asks for nothing") {
  for (const auto* body : {"No blockers, LGTM",
                           "> /hold",
                           "> REWORK",
                           "`/hold`",
                           "`REWORK`",
                           "```\n/hold\n```",
                           "~~~\nREWORK\n~~~",
                           "````\n```\n/hold\n````",
                           "- ```\n  /hold\n  ```",
                           "    /hold",
                           "<!--\n/hold\n-->",
                           "<pre>\n/hold\n</pre>",
                           "`a\n/hold\nb`",
                           "~~REWORK~~",
                           "No REWORK needed",
                           "REWORK is not needed",
                           "REWORK not needed",
                           "Do not REWORK this",
                           "No changes requested.",
                           "Changes requested: none",
                           "The changes requested earlier are in.",
                           "REWORK?",
                           "Changes requested by the linter are done",
                           "It said \"Wrong. REWORK: all. Now\" before",
                           "Rework the parser later",
                           "use /hold for that",
                           "/holder",
                           "/review/a.cpp is long",
                           "/approve",
                           "/merge",
                           "/dismiss",
                           "/",
                           ""}) {
    CAPTURE(body);
    CHECK(kinds_in(body).empty());
  }
}

TEST_CASE("our own posts and skip markers start nothing") {
  CHECK(kinds_in(post_marker("note") + "/rework\nREWORK").empty());
  CHECK(kinds_in("<!-- cross-review:v1 -->\n## Changes requested").empty());
  CHECK(kinds_in("[rework-round] 2\nREWORK").empty());
  CHECK(kinds_in("/review\n/hold [skip-review]") == "hold");
  CHECK(kinds_in("/review despite `[skip-review]`") == "review");
}
