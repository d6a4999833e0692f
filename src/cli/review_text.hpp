#pragma once

#include <string>

#include "steps/review_change.hpp"

namespace cs::cli {

// For a terminal: the findings with their code, then what went unread, then the verdict.
std::string review_text(const Review& review);

// What a dry run shows.
std::string plan_text(const steps::ReviewPlan& plan);

}  // namespace cs::cli
