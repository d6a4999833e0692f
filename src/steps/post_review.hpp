// A review on its pull request. Not for a dry run.
#pragma once

#include <string>

#include "core/pull.hpp"
#include "github/client.hpp"

namespace cs::steps {

// Posts the review, pinned to its head and with its receipt, and reads it back.
Receipt post_review(github::Client& client, const Pull& pull, const Review& review);

// What follows from a receipt: the `countersign` status on its head, our earlier requests for changes
// dismissed, and settled findings' threads resolved. No request where `pull` shows nothing to do.
void follow_receipt(github::Client& client, const Pull& pull, const Receipt& receipt);

// The whole review as Markdown, for a step summary.
std::string review_markdown(const Pull& pull, const Review& review);

}  // namespace cs::steps
