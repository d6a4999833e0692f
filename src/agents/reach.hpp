// Whether and how this process can use an agent, and at what price. None of this uses the network.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "core/agent.hpp"

namespace cs::agents {

enum class Transport { http, cli };

struct Reach {
  std::optional<Transport> by;
  std::string missing;  // where `by` is empty: what to set or install
};

Reach reach(const AgentConfig& agent);            // to ask: HTTP where its key is set, else its CLI
Reach reach_developer(const AgentConfig& agent);  // to write: only its CLI

// The model that `ask` uses for this agent here.
std::string model_of(const AgentConfig& agent);

// The likely cost of `questions` questions of `prompt_bytes` in all, with answers of usual length.
double estimate_cost(const AgentConfig& agent, std::size_t prompt_bytes, std::size_t questions);

}  // namespace cs::agents
