// Where an agent's vendor is, and the key for it.
#pragma once

#include <optional>
#include <string>

#include "core/agent.hpp"

namespace cs::agents {

// `vendor` is the agent's provider, or the one that its CLI talks to.
std::string key_variable(const AgentConfig& agent, Provider vendor);  // empty: it needs no key
std::optional<std::string> key_of(const AgentConfig& agent, Provider vendor);
std::string key_fix(const AgentConfig& agent, Provider vendor);  // what to do about a refused key

// From the configuration, else from the vendor's variable; nothing for the vendor's own.
std::optional<std::string> custom_base_url(const AgentConfig& agent, Provider vendor);
std::string base_url_of(const AgentConfig& agent, Provider vendor);

}  // namespace cs::agents
