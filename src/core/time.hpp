#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace cs {

using Seconds = std::chrono::seconds;
using Time = std::chrono::sys_seconds;

std::string format_time(Time time);                     // 2027-01-04T10:53:50Z
std::string format_day(Time time);                      // 2027-01-04, in UTC
std::optional<Time> parse_time(std::string_view text);  // RFC 3339, with any offset
std::string format_duration(Seconds duration);          // "45 s", "12 min", "3 h 5 min", "2 d 4 h"

}  // namespace cs
