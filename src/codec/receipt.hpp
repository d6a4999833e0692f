// The receipt: a review as JSON in a hidden comment, which is the first line of the review's body.
// No text of a model or a pull request can come before it, so none can stand in for it.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/review.hpp"

namespace cs {

inline constexpr std::size_t max_receipt_bytes = 32'000;
// An incomplete review has little to show, and paid answers to keep for the next try.
inline constexpr std::size_t max_incomplete_receipt_bytes = 56'000;

// One line. To fit, it drops detail, then lesser findings; the verdict never changes.
std::string write_receipt(const Review& review);

// Nothing unless the body starts with a whole receipt of a known version.
std::optional<Review> read_receipt(std::string_view body);

}  // namespace cs
