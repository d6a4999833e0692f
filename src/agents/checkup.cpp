#include "agents/checkup.hpp"

#include "agents/access.hpp"
#include "agents/cli/runtime.hpp"
#include "agents/http/wire.hpp"
#include "sys/http.hpp"

namespace cs::agents {

std::optional<std::string> key_problem(const AgentConfig& agent) {
  if (!agent.provider || reach(agent).by != Transport::http) return std::nullopt;
  const auto vendor = *agent.provider;
  const auto response =
      http::send({.url = base_url_of(agent, vendor) + (vendor == Provider::anthropic ? "/v1/models" : "/models"),
                  .headers = wire_for(vendor).headers(key_of(agent, vendor)),
                  .timeout = Seconds(20)});
  if (response.ok()) return std::nullopt;
  const auto& said = response.body.empty() ? response.error : response.body;
  return diagnose(agent, response.status, said, key_fix(agent, vendor)).failure.message;
}

std::optional<std::string> sandbox_problem(const AgentConfig& agent) {
  if (agent.runtime == Runtime::claude && sys::find_program("claude")) return claude_sandbox_problem(agent);
  if (agent.runtime == Runtime::codex && sys::find_program("codex")) return codex_sandbox_problem(agent);
  return std::nullopt;
}

}  // namespace cs::agents
