// Reviews the HEAD of a checkout with no GitHub.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "steps/review_change.hpp"

namespace cs::steps {

// From the commits between the merge base and HEAD, with this branch's earlier reviews.
// `base` defaults to the default branch. `snapshot` is a commit to review in place of HEAD.
ReviewRequest branch_request(const git::Repository& checkout, const Config& config,
                             const std::optional<std::string>& base, const std::optional<Sha>& snapshot = std::nullopt);

void remember_branch_review(const git::Repository& checkout, std::vector<Review> earlier, const Review& review);

}  // namespace cs::steps
