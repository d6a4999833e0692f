#pragma once

#include "codec/json.hpp"
#include "core/review.hpp"

namespace cs {

// SARIF 2.1.0, with the open findings as results. An incomplete review is an unsuccessful run.
json::Value to_sarif(const Review& review);

}  // namespace cs
