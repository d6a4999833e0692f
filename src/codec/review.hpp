// A Review as JSON: the output of `review --format json`, the local cache and the receipt.
#pragma once

#include "codec/json.hpp"
#include "core/review.hpp"

namespace cs {

// Members that hold nothing are left out, except those that docs/review.md promises.
json::Value to_json(const Review& review);
json::Value to_json(const Finding& finding);
json::Value to_json(const Usage& usage);

Review review_from_json(const json::View& review);
Finding finding_from_json(const json::View& finding);

}  // namespace cs
