// Tells whether two failed builds failed in the same way.
#pragma once

#include <string>
#include <string_view>

namespace cs {

// The few lines of a log, or of any error text, that say what went wrong; without time stamps or colours.
std::string error_lines(std::string_view log);

// A hash of those lines with times, line numbers, ids and temporary paths taken out. Empty where
// they say nothing particular, as with a bare exit code: such failures never count as the same error.
std::string error_signature(std::string_view log);

}  // namespace cs
