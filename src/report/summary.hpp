// The daily summary, from the state alone.
#pragma once

#include <string>

#include "core/config.hpp"
#include "core/state.hpp"

namespace cs::report {

inline constexpr Seconds summary_period = std::chrono::hours(24);

std::string summary_markdown(const State& state, const Config& config, Time now);
std::string summary_text(const State& state, const Config& config, Time now);  // a few plain lines, for a phone

}  // namespace cs::report
