#include "core/time.hpp"

#include <fmt/core.h>

#include <ctime>

namespace cs {

std::string format_day(Time time) {
  const std::chrono::year_month_day date(std::chrono::floor<std::chrono::days>(time));
  return fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
                     static_cast<unsigned>(date.day()));
}

std::string format_time(Time time) {
  const std::chrono::hh_mm_ss clock(time - std::chrono::floor<std::chrono::days>(time));
  return fmt::format("{}T{:02}:{:02}:{:02}Z", format_day(time), clock.hours().count(), clock.minutes().count(),
                     clock.seconds().count());
}

std::optional<Time> parse_time(std::string_view text) {
  std::string whole_seconds(text);
  if (const auto dot = text.find('.'); dot != std::string_view::npos) {
    whole_seconds.erase(dot, text.find_first_not_of("0123456789", dot + 1) - dot);
  }
  std::tm fields{};
  const char* end = strptime(whole_seconds.c_str(), "%Y-%m-%dT%H:%M:%S%z", &fields);
  if (end == nullptr || *end != '\0') return std::nullopt;
  const auto offset = fields.tm_gmtoff;  // timegm clears it
  return Time(Seconds(timegm(&fields) - offset));
}

std::string format_duration(Seconds duration) {
  const auto two_units = [](auto large, const char* large_unit, auto small, const char* small_unit) {
    return small == 0 ? fmt::format("{} {}", large, large_unit)
                      : fmt::format("{} {} {} {}", large, large_unit, small, small_unit);
  };
  const auto seconds = duration.count();
  if (seconds < 60) return fmt::format("{} s", seconds);
  if (seconds < 3600) return fmt::format("{} min", seconds / 60);
  if (seconds < 86400) return two_units(seconds / 3600, "h", seconds / 60 % 60, "min");
  return two_units(seconds / 86400, "d", seconds / 3600 % 24, "h");
}

}  // namespace cs
