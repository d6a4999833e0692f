// Posts our reviews and the `countersign` status.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/pull.hpp"
#include "core/review_post.hpp"
#include "github/client.hpp"

namespace cs::github {

// Posts one review pinned to `review.head`, with its receipt, and returns what GitHub then holds.
// It is never posted twice. Where GitHub refuses the inline comments, they go into the body.
Receipt post_review(Client& client, const Pull& pull, const Review& review,
                    const std::function<ReviewPost(const PostLimits&)>& render);

// Dismisses our requests for changes from before `current`.
void dismiss_superseded(Client& client, const Pull& pull, const Receipt& current);

// Resolves our open threads for these findings.
void resolve_threads(Client& client, const Pull& pull, const std::vector<std::string>& finding_ids);

// `result` is pending, passed or failed. No request where `pull` shows that status already.
void set_status(Client& client, const Pull& pull, CheckResult result, std::string_view text,
                const std::string& url = "");

}  // namespace cs::github
