// Whether and how this process can use an agent, and at what price. None of this uses the network.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "core/agent.hpp"

namespace cs::agents {

enum class Transport { http, cli };

struct Reach {
  std::optional<Transport> by;
  std::string missing;  // where `by` is empty: what to set or install
};

// In Actions a CLI counts as there where its credentials are, since the job that needs it installs it.
Reach reach(const AgentConfig& agent);            // to ask: HTTP where its key is set, else its CLI
Reach reach_developer(const AgentConfig& agent);  // to write: only its CLI

// Of the variables that the agent's CLI can log in with, those that are set: its key, else a
// subscription's CLAUDE_CODE_OAUTH_TOKEN or CODEX_AUTH_JSON.
std::vector<std::string> credential_variables(const AgentConfig& agent);

// Makes the agents' keys known to sys::redact. Call it once the configuration is read.
void remember_keys(const std::vector<AgentConfig>& agents);

// The id of the agent's model. It depends on the configuration alone.
std::string model_of(const AgentConfig& agent);

// The likely cost of `questions` questions of `prompt_bytes` in all, with answers of usual length.
double estimate_cost(const AgentConfig& agent, std::size_t prompt_bytes, std::size_t questions);

}  // namespace cs::agents
