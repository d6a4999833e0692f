#include <algorithm>

#include "core/text.hpp"
#include "steps/observe.hpp"
#include "steps/review_pull.hpp"
#include "steps/writing/publish_parts.hpp"

namespace cs::steps {
namespace {

// `expected` was planned here, from GitHub's record, so the upload vouches only for the findings.
std::optional<std::string> how_review_differs(const Review& review, const Review& expected,
                                              const std::vector<Dismissal>& dismissals) {
  if (review.head != expected.head || review.merge_base != expected.merge_base ||
      review.base_ref != expected.base_ref) {
    return "it is of other commits";
  }
  if (review.policy != expected.policy || review.authors != expected.authors) return "its policy or authors differ";
  if (!std::ranges::equal(review.reviewers, expected.reviewers, {}, &ReviewerRun::agent, &ReviewerRun::agent)) {
    return "its reviewers differ";
  }
  for (const auto& finding : review.findings) {
    const bool dismissed = std::ranges::count(dismissals, finding.id, &Dismissal::finding) > 0;
    if (finding.status == FindingStatus::dismissed && !dismissed) return "it dismisses a finding that no writer did";
  }
  if (review.verdict == Verdict::incomplete) return std::nullopt;

  const auto& coverage = review.coverage;
  if (std::ranges::any_of(review.reviewers, [](const ReviewerRun& run) { return run.failure.has_value(); }) ||
      coverage.files != expected.coverage.files || coverage.excluded.size() != expected.coverage.excluded.size() ||
      coverage.reviewed + std::ssize(coverage.excluded) < coverage.files) {
    return "it gives a verdict without covering the change";
  }
  if (review.verdict != verdict_of(review.findings)) return "its verdict does not follow from its findings";
  return std::nullopt;
}

}  // namespace

PublishReport publish_review(Session& session, const HeldOrder& order, const WorkResult& result) {
  const auto pull = observe(session, order.subject);
  const auto request = review_request_for(session, pull);
  auto review = plan_review(session.config(), request).outline;
  // If the head has moved, this makes the review void.
  review.head = order.lease.head;

  if (!result.review) {
    review.notes = {result.problem ? result.detail : "The work job's result holds no review."};
  } else if (const auto difference = how_review_differs(*result.review, review, request.dismissals)) {
    review.notes = {fmt::format("The work job's review was not accepted, because {}.", *difference)};
  } else {
    review = *result.review;
  }
  review.usage.cost_usd = result.cost_usd;

  const bool complete = review.verdict != Verdict::incomplete;
  const auto verdict =
      complete ? fmt::format("{}.", name_of(review.verdict)) : "incomplete. " + text::join(review.notes, " ");
  const auto outcome = complete ? WorkOutcome::published : WorkOutcome::failed;
  if (session.dry_run()) return {outcome, "Would post the review: " + verdict};
  if (!post_reviewed(session, pull, order.lease, review))
    return {WorkOutcome::stale, "It changed meanwhile, so the review is void."};
  return {outcome, "Posted the review: " + verdict, order.subject.number, review.head};
}

}  // namespace cs::steps
