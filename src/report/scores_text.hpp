// The agents' scores, for a terminal, for chat and for GitHub.
#pragma once

#include <string>
#include <vector>

#include "report/overview.hpp"

namespace cs::report {

std::string scores_table(const std::vector<AgentRow>& rows);                  // in aligned columns
std::string scores_text(const State& state, const Config& config, Time now);  // short lines, for a phone
std::string scores_markdown(const std::vector<AgentRow>& rows);

}  // namespace cs::report
