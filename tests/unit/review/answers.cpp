#include <catch2/catch_test_macros.hpp>

#include "codec/review_answers.hpp"

using namespace cs;

TEST_CASE("an examiner cannot withdraw a blocker, and an answer has a size limit") {
  const json::Document ruling(R"({"rulings":[{"number":1,"ruling":"withdraw"}]})", "the answer");
  CHECK_THROWS_AS(rulings_from_json(ruling.root(), 1), Error);

  json::Value findings = json::array();
  for (std::size_t i = 0; i <= most_findings_per_answer; ++i) {
    findings.push(json::object({{"path", "a"}, {"title", "t"}, {"severity", "nit"}}));
  }
  const json::Document flood(json::object({{"findings", findings}}).dump(), "the answer");
  CHECK_THROWS_AS(reading_from_json(flood.root()), Error);
}
