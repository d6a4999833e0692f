// Reviews that were posted nowhere, kept under the git directory, where no commit can put a file.
// Losing them is safe, so neither function throws.
#pragma once

#include <string_view>
#include <vector>

#include "core/review.hpp"
#include "sys/git/repository.hpp"

namespace cs::steps {

// `series` names the work, as a branch does. Oldest first.
std::vector<Review> cached_reviews(const git::Repository& checkout, std::string_view series);
void cache_review(const git::Repository& checkout, std::string_view series, std::vector<Review> earlier,
                  const Review& review);

}  // namespace cs::steps
