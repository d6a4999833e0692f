#include "agents/reach.hpp"

#include "agents/access.hpp"
#include "core/text.hpp"
#include "sys/env.hpp"
#include "sys/process.hpp"
#include "sys/secrets.hpp"

namespace cs::agents {
namespace {

std::string_view subscription_variable(const AgentConfig& agent) {
  return agent.runtime == Runtime::claude ? "CLAUDE_CODE_OAUTH_TOKEN" : "CODEX_AUTH_JSON";
}

std::string how_to_install(const AgentConfig& agent) {
  if (sys::in_actions() && agent.runtime != Runtime::command) {
    return fmt::format("give it an API key or a subscription's {} as a secret", subscription_variable(agent));
  }
  if (agent.runtime == Runtime::claude) return "install its CLI (npm install -g @anthropic-ai/claude-code) and log in";
  if (agent.runtime == Runtime::codex) return "install its CLI (npm install -g @openai/codex) and log in";
  return fmt::format("put \"{}\" on PATH", agent.command.empty() ? "" : agent.command.front());
}

bool has_cli(const AgentConfig& agent) {
  if (agent.runtime == Runtime::command) return !agent.command.empty() && sys::find_program(agent.command.front());
  if (!agent.runtime) return false;
  return (sys::in_actions() && !credential_variables(agent).empty()) || sys::find_program(name_of(*agent.runtime));
}

bool names_a_secret(std::string_view variable) {
  const auto name = text::lower(variable);
  return text::contains(name, "key") || text::contains(name, "token") || text::contains(name, "secret") ||
         text::contains(name, "password");
}

}  // namespace

Reach reach(const AgentConfig& agent) {
  if (!agent.provider) return reach_developer(agent);
  const auto variable = key_variable(agent, *agent.provider);
  if (variable.empty() || sys::secret_env(variable)) return {.by = Transport::http};
  if (has_cli(agent)) return {.by = Transport::cli};
  return {.missing = agent.runtime ? fmt::format("set {}, or {}", variable, how_to_install(agent)) : "set " + variable};
}

Reach reach_developer(const AgentConfig& agent) {
  if (has_cli(agent)) return {.by = Transport::cli};
  return {.missing = agent.runtime ? how_to_install(agent)
                                   : fmt::format("set runtime under [agents.{}], as only a CLI can write", agent.name)};
}

std::vector<std::string> credential_variables(const AgentConfig& agent) {
  if (!agent.runtime) return {};
  std::vector<std::string> candidates = {agent.key_env};
  if (agent.runtime != Runtime::command) {
    candidates = {key_variable(agent, agent.runtime == Runtime::claude ? Provider::anthropic : Provider::openai)};
    // An endpoint that needs no key gets no login either.
    if (!candidates.front().empty()) candidates.emplace_back(subscription_variable(agent));
  }
  for (const auto& name : candidates) {
    if (!name.empty() && sys::secret_env(name)) return {name};
  }
  return {};
}

void remember_keys(const std::vector<AgentConfig>& agents) {
  for (const auto& agent : agents) {
    if (!agent.key_env.empty()) sys::secret_env(agent.key_env);
    for (const auto& variable : agent.env) {
      if (names_a_secret(variable)) sys::secret_env(variable);
    }
  }
}

}  // namespace cs::agents
