#include "agents/access.hpp"

#include <fmt/core.h>

#include "sys/env.hpp"
#include "sys/secrets.hpp"

namespace cs::agents {
namespace {

// An agent may review through one vendor's API and write through the other's CLI.
bool configured_for(const AgentConfig& agent, Provider vendor) {
  return !agent.provider || agent.provider == vendor ||
         (agent.provider == Provider::openai_chat && vendor == Provider::openai);
}

}  // namespace

std::string key_variable(const AgentConfig& agent, Provider vendor) {
  if (configured_for(agent, vendor) && (!agent.key_env.empty() || !agent.base_url.empty())) return agent.key_env;
  return std::string(usual_key_env(vendor));
}

std::optional<std::string> key_of(const AgentConfig& agent, Provider vendor) {
  const auto variable = key_variable(agent, vendor);
  return variable.empty() ? std::nullopt : sys::secret_env(variable);
}

std::string key_fix(const AgentConfig& agent, Provider vendor) {
  const auto variable = key_variable(agent, vendor);
  return variable.empty() ? fmt::format("set key_env under [agents.{}]", agent.name) : "check " + variable;
}

std::optional<std::string> custom_base_url(const AgentConfig& agent, Provider vendor) {
  if (configured_for(agent, vendor) && !agent.base_url.empty()) return agent.base_url;
  auto url = sys::env_url(vendor == Provider::anthropic ? "ANTHROPIC_BASE_URL" : "OPENAI_BASE_URL", "");
  return url.empty() ? std::nullopt : std::optional(std::move(url));
}

std::string base_url_of(const AgentConfig& agent, Provider vendor) {
  return custom_base_url(agent, vendor)
      .value_or(vendor == Provider::anthropic ? "https://api.anthropic.com" : "https://api.openai.com/v1");
}

}  // namespace cs::agents
