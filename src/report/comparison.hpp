#pragma once

#include <string>

#include "core/comparison.hpp"

namespace cs::report {

// A Markdown table with aligned columns, so that it also reads well on a terminal.
std::string comparison_table(const Comparison& comparison);

}  // namespace cs::report
