#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "codec/config.hpp"
#include "codec/json.hpp"

using namespace cs;
using Catch::Matchers::ContainsSubstring;

TEST_CASE("JSON of the wrong shape is an error that names the place") {
  const json::Document document(
      "\xEF\xBB\xBF"
      R"({"count": "7", "none": null})",
      "reply");
  CHECK_THROWS_WITH(document["count"].integer(), R"(reply: 'count' must be a whole number, but is "7".)");
  CHECK_THROWS_WITH(document["a"]["b"].items(), ContainsSubstring("missing"));
  CHECK_THROWS(document["count"].items_or_none());
  CHECK(document["none"].str_or("x") == "x");
}

TEST_CASE("JSON that is cut off, empty or too deep is refused") {
  CHECK_THROWS_WITH(json::Document(R"({"a": [1)", "reply"), ContainsSubstring("not valid JSON"));
  CHECK_THROWS_WITH(json::Document("", "reply"), ContainsSubstring("not valid JSON"));
  CHECK_THROWS_WITH(json::Document(std::string(100'000, '[') + std::string(100'000, ']'), "reply"),
                    ContainsSubstring("deeper than 64"));
}

TEST_CASE("written JSON keeps its order and is always UTF-8") {
  auto value = json::object({{"z", "caf\xE9"}, {"a", std::vector{1, 2}}});
  for (const auto* key : {"1", "2", "3", "4", "5", "6", "7"}) value.set(key, 0);
  CHECK(value.dump() == R"({"z":"caf�","a":[1,2],"1":0,"2":0,"3":0,"4":0,"5":0,"6":0,"7":0})");
}

TEST_CASE("configuration works as people type it") {
  const auto config =
      parse_config("\xEF\xBB\xBF[Review]\r\nMax-Cost = 2\r\nexclude = \" dist/ \"\r\n[merge]\r\nmethod = \"Rebase\"");
  CHECK(config.review.max_cost == 2);
  CHECK(config.review.exclude.back() == "dist/");
  CHECK(config.merge.method == MergeMethod::rebase);
}

TEST_CASE("a slip in the configuration gets its line and its fix") {
  CHECK_THROWS_WITH(parse_config("[review]\nmax_cots = 2"),
                    ".github/countersign.toml:2: unknown key review.max_cots. Did you mean max_cost?");
  CHECK_THROWS_WITH(parse_config("[#review]"), ContainsSubstring(":1: not valid TOML"));
  CHECK_THROWS_WITH(parse_config("a = " + std::string(17, '[') + std::string(17, ']')),
                    ContainsSubstring("depth of 16"));
  CHECK_THROWS_WITH(parse_config("provié = 1"), ContainsSubstring(":1: not valid TOML"));
  CHECK_THROWS_WITH(parse_config("[reveiw]"), ContainsSubstring("Did you mean review?"));
  CHECK_THROWS_WITH(parse_config("test_command = \"make\""), ContainsSubstring("under [work]"));
  CHECK_THROWS_WITH(parse_config("[review]\nmax_cost = -1"), ContainsSubstring(":2: review.max_cost must be a number"));
  CHECK_THROWS_WITH(parse_config("[review]\nmax_cost = 1\nMAX_COST = 2"), ContainsSubstring("given twice"));
  CHECK_THROWS_WITH(parse_config("[merge]\nmethod = \"ff\""), ContainsSubstring("squash, merge, rebase"));
  CHECK_THROWS_WITH(parse_config(std::string(300'000, '#')), ContainsSubstring("256 KB"));
}
