// A name for this process that a later one on the same machine can check for life.
#pragma once

#include <string>
#include <string_view>

namespace cs::sys {

std::string process_name();                     // gives away no host name
bool process_has_ended(std::string_view name);  // false for another machine's

}  // namespace cs::sys
