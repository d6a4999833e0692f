#include "review/matching.hpp"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>

using namespace cs;

namespace {

using FindingPairs = std::vector<std::pair<std::size_t, std::size_t>>;

FindingPairs pairs_of(const std::vector<review::Match>& matches) {
  FindingPairs pairs;
  for (const auto& match : matches) pairs.emplace_back(match.left, match.right);
  std::sort(pairs.begin(), pairs.end());
  return pairs;
}

FindingPairs merged(const std::vector<Finding>& left, const std::vector<Finding>& right) {
  return pairs_of(review::match_findings(left, right));
}

Finding finding_at(int line, const std::string& title, const std::string& path = "cart.py") {
  return {.path = path, .line = line, .end_line = line, .title = title};
}

const std::string divides = "averagePrice divides by zero when the cart is empty";
const std::string divides_too = "An empty cart makes average_price raise a division by zero";
const std::string rounds = "averagePrice rounds cents down, so totals drift from the invoice";

}  // namespace

TEST_CASE("the same defect in other words matches, and another defect on the same line does not") {
  CHECK(merged({finding_at(10, rounds), finding_at(10, divides)}, {finding_at(11, divides_too)}) ==
        FindingPairs{{1, 0}});
  CHECK(merged({finding_at(10, rounds)}, {finding_at(10, divides_too)}).empty());
  CHECK(merged({finding_at(0, divides, "")}, {finding_at(10, divides_too)}).size() == 1);
  CHECK(merged({finding_at(10, "")}, {finding_at(10, "")}).empty());
}

TEST_CASE("the same mistake in two places is two defects") {
  CHECK(merged({finding_at(10, divides)}, {finding_at(10, divides, "order.py")}).empty());
  CHECK(merged({finding_at(10, divides)}, {finding_at(300, divides)}).empty());
  CHECK(merged({finding_at(10, divides), finding_at(15, divides)},
               {finding_at(15, divides), finding_at(10, divides)}) == FindingPairs{{0, 1}, {1, 0}});
}

TEST_CASE("a finding follows its code when that moves") {
  auto before = finding_at(10, divides);
  auto after = finding_at(300, divides);
  before.code = after.code = "return total / len(items)";
  CHECK(merged({before}, {after}).size() == 1);
}

TEST_CASE("a defect that one reviewer reports twice agrees twice and is merged once") {
  const std::vector<Finding> once = {finding_at(10, divides)};
  const std::vector<Finding> twice = {finding_at(10, divides_too), finding_at(10, divides_too + " here")};
  CHECK(pairs_of(review::agreeing_findings(once, twice)) == FindingPairs{{0, 0}, {0, 1}});
  CHECK(merged(once, twice) == FindingPairs{{0, 0}});
}
