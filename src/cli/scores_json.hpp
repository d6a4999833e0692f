#pragma once

#include <vector>

#include "codec/json.hpp"
#include "report/overview.hpp"

namespace cs::cli {

// An object with a member for each agent.
json::Value agents_json(const std::vector<report::AgentRow>& rows);

}  // namespace cs::cli
