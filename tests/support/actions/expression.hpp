// The expression language of workflows. `contexts` holds github, needs, steps and the rest by name,
// and "success" for the status functions.
#pragma once

#include "support/process.hpp"

namespace rig {

Json evaluate(const std::string& expression, const Json& contexts);

// Fills in each ${{ }}. A value that is nothing else keeps its expression's type.
Json interpolate(const Json& value, const Json& contexts);
std::string as_text(const Json& value);

// An `if`, which also needs success() unless it calls a status function. Null stands for none.
bool condition_holds(const Json& condition, const Json& contexts);

}  // namespace rig
