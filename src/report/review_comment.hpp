// A review as people read it on a pull request.
#pragma once

#include <string>
#include <vector>

#include "core/review.hpp"
#include "core/review_post.hpp"

namespace cs::report {

struct CommentContext {
  std::string repo_url;                // findings link to their lines below it; empty for no links
  std::vector<std::string> commented;  // findings that an earlier review put inline
};

// Blockers come first, and are the last to lose detail where the limits are tight.
// With no inline comments allowed, the body is the whole review, as for a step summary.
ReviewPost review_comment(const Review& review, const CommentContext& context, const PostLimits& limits);

// "Changes requested: 2 blockers, 1 warning"
std::string review_headline(const Review& review);

}  // namespace cs::report
