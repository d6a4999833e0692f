// Which commits are bug fixes, as far as their subjects and paths tell.
#pragma once

#include <string_view>

namespace cs::review {

bool announces_bug_fix(std::string_view subject);

// Source code, and not a test, an example or documentation: those would give the defect away.
bool is_product_source(std::string_view path);

}  // namespace cs::review
