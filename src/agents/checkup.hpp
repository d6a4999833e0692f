// Checks that cost nothing. Each gives the problem and its fix, or nothing where all is well.
#pragma once

#include <optional>
#include <string>

#include "core/agent.hpp"

namespace cs::agents {

// Lists the vendor's models with the agent's key. Nothing for an agent that is not reached over HTTP.
std::optional<std::string> key_problem(const AgentConfig& agent);

// Starts the sandbox of the agent's CLI. Nothing for an agent whose CLI is not installed.
std::optional<std::string> sandbox_problem(const AgentConfig& agent);

}  // namespace cs::agents
