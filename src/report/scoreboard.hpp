// The state as pages to look at.
#pragma once

#include <string>
#include <string_view>

#include "core/config.hpp"
#include "core/state.hpp"

namespace cs::report {

// One self-contained page: no script, and nothing fetched.
std::string scoreboard_html(const State& state, const Config& config, std::string_view title, Time now);

// For the state branch; the README shows the chart as scores.svg.
std::string branch_readme(const State& state, const Config& config, Time now);
std::string score_chart_svg(const State& state, const Config& config, Time now);

}  // namespace cs::report
