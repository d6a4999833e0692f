#include <algorithm>
#include <catch2/catch_test_macros.hpp>

#include "codec/receipt.hpp"
#include "codec/review.hpp"
#include "core/text.hpp"
#include "report/review_comment.hpp"

using namespace cs;

namespace {

Review review_with(int blockers, int warnings, const std::string& words) {
  Review review{
      .head = Sha(std::string(40, 'a')), .merge_base = Sha(std::string(40, 'b')), .base_ref = "main", .policy = "p"};
  review.reviewers = {{AgentName("claude"), "model"}};
  for (int i = 0; i < warnings + blockers; ++i) {
    review.findings.push_back({.id = fmt::format("f{}", i),
                               .path = "src/cart.py",
                               .line = i + 1,
                               .end_line = i + 1,
                               .in_diff = true,
                               .severity = i < warnings ? Severity::warning : Severity::blocker,
                               .title = fmt::format("Title {}. ", i) + words.substr(0, 60),
                               .body = fmt::format("Body {}. ", i) + words,
                               .raised_by = {AgentName("claude")}});
  }
  review.verdict = verdict_of(review.findings);
  return review;
}

}  // namespace

TEST_CASE("a damaged receipt never reads as an approval") {
  const auto line = write_receipt(review_with(1, 0, "words"));
  for (std::size_t length = 0; length < line.size(); ++length) REQUIRE_FALSE(read_receipt(line.substr(0, length)));
  CHECK_FALSE(read_receipt(text::replace_all(line, "request-changes", "approve")));
  CHECK_FALSE(read_receipt(text::replace_all(line, ":v1", ":v2")));
}

TEST_CASE("a receipt that is too large loses detail before blockers") {
  const auto line = write_receipt(review_with(65, 65, std::string(3000, 'x')));
  CHECK(line.size() <= max_receipt_bytes);
  CHECK(std::ranges::count_if(read_receipt(line).value().findings, blocks) == 65);
}

TEST_CASE("dismissing the blockers that fit does not approve those that did not") {
  const auto line = write_receipt(review_with(400, 0, std::string(60, 'x')));
  CHECK(line.size() <= max_receipt_bytes);
  const auto read = read_receipt(line).value();
  std::vector<Dismissal> dismissals;
  for (const auto& finding : read.findings) {
    if (finding.id.starts_with('f')) dismissals.push_back({finding.id, "maintainer", "fine"});
  }
  CHECK(with_dismissals(read, dismissals).verdict == Verdict::request_changes);

  auto later = review_with(400, 0, std::string(60, 'x'));
  later.head = Sha(std::string(40, 'c'));
  CHECK(read_receipt(write_receipt(later)).value().findings.back().id != read.findings.back().id);
}

TEST_CASE("a comment stays within its limits, with blockers first") {
  const auto review = review_with(5, 60, std::string(9000, '<'));
  for (const std::size_t inline_comments : {0, 3, 30}) {
    const auto post = report::review_comment(review, {"https://example.com/a/b"}, {33'000, inline_comments});
    CHECK(post.body.size() <= 33'000);
    REQUIRE(post.comments.size() == inline_comments);
    auto shown = post.body;
    for (const auto& comment : post.comments) {
      CHECK(comment.body.size() <= max_body_bytes);
      shown += comment.body;
    }
    for (int blocker = 60; blocker < 65; ++blocker) CHECK(text::contains(shown, fmt::format("Body {}.", blocker)));
    CHECK(post.body.find("Title 64.") < post.body.find("Title 0."));
    CHECK(text::contains(post.body, "did not fit"));
  }
}

TEST_CASE("a finding gets one thread, with its suggestion, and later stays in the body") {
  auto review = review_with(1, 0, "");
  review.findings[0].suggestion = "return sum(prices)";
  const auto first = report::review_comment(review, {}, {});
  CHECK(text::contains(first.comments.at(0).body, "```suggestion\nreturn sum(prices)\n```"));
  const auto second = report::review_comment(review, {.commented = {"f0"}}, {});
  CHECK(second.comments.empty());
  CHECK(text::contains(second.body, "Body 0."));
}
