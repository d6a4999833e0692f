#include "steps/post_review.hpp"

#include <algorithm>

#include "github/reviews.hpp"
#include "report/review_comment.hpp"
#include "sys/console.hpp"
#include "sys/parallel.hpp"

namespace cs::steps {
namespace {

// The findings that reviews other than `except` could put inline.
std::vector<std::string> findings_with_threads(const Pull& pull, std::int64_t except = 0) {
  std::vector<std::string> ids;
  for (const auto& receipt : pull.receipts) {
    if (receipt.review_id == except || receipt.review.verdict == Verdict::incomplete) continue;
    for (const auto& finding : receipt.review.findings) {
      if (finding.in_diff && is_open(finding)) ids.push_back(finding.id);
    }
  }
  return ids;
}

std::vector<std::string> threads_to_resolve(const Pull& pull, const Receipt& receipt) {
  auto ids = findings_with_threads(pull, receipt.review_id);
  std::erase_if(ids, [&](const std::string& id) {
    return std::ranges::none_of(receipt.review.findings,
                                [&](const Finding& finding) { return finding.id == id && !is_open(finding); });
  });
  return ids;
}

std::string repo_url_of(const Pull& pull) { return pull.url.substr(0, pull.url.rfind("/pull/")); }

// The verdict stands without the tidying, which branch rules or a narrow token may forbid.
void tidy_if_allowed(std::string_view what, const std::function<void()>& task) {
  try {
    task();
  } catch (const Error& error) {
    sys::progress("Could not {}: {}", what, error.what());
  }
}

}  // namespace

Receipt post_review(github::Client& client, const Pull& pull, const Review& review) {
  const report::CommentContext context{repo_url_of(pull), findings_with_threads(pull)};
  return github::post_review(client, pull, review,
                             [&](const PostLimits& limits) { return report::review_comment(review, context, limits); });
}

void follow_receipt(github::Client& client, const Pull& pull, const Receipt& receipt) {
  if (receipt.review.head != pull.head) return;
  const bool complete = receipt.review.verdict != Verdict::incomplete;
  const auto result = receipt.review.verdict == Verdict::approve ? CheckResult::passed : CheckResult::failed;
  const auto headline = report::review_headline(receipt.review);

  const auto dismiss = [&] {
    if (complete)
      tidy_if_allowed("dismiss an earlier review", [&] { github::dismiss_superseded(client, pull, receipt); });
  };
  if (pull.our_status == result && pull.our_status_text == headline) return dismiss();
  // The status goes last, so that it also shows that the threads have been seen to.
  sys::together({dismiss, [&] {
                   if (complete) {
                     tidy_if_allowed("resolve settled threads",
                                     [&] { github::resolve_threads(client, pull, threads_to_resolve(pull, receipt)); });
                   }
                   github::set_status(client, pull, result, headline, receipt.url);
                 }});
}

std::string review_markdown(const Pull& pull, const Review& review) {
  return report::review_comment(review, {repo_url_of(pull)}, {.body_bytes = 256 << 10, .inline_comments = 0}).body;
}

}  // namespace cs::steps
