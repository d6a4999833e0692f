#pragma once

#include "core/pull.hpp"
#include "github/client.hpp"

namespace cs::steps {

// Puts a review on its pull request: the pinned review with its receipt, read back, then the
// `countersign` status on `review.head`. It also dismisses the requests for changes that this one
// replaces and resolves the threads of settled findings. Not for a dry run.
Receipt post_review(github::Client& client, const Pull& pull, const Review& review);

// Makes the status agree with a receipt; no request where it does.
void show_status(github::Client& client, const Pull& pull, const Receipt& receipt);

// The whole review as Markdown, for a step summary.
std::string review_markdown(const Pull& pull, const Review& review);

}  // namespace cs::steps
