#include "core/agent.hpp"

namespace cs {

std::string_view usual_key_env(Provider provider) {
  return provider == Provider::anthropic ? "ANTHROPIC_API_KEY" : "OPENAI_API_KEY";
}

std::vector<AgentConfig> default_agents() {
  const auto agent = [](std::string_view name, Provider provider, Runtime runtime) {
    return AgentConfig{.name = AgentName(name),
                       .provider = provider,
                       .runtime = runtime,
                       .key_env = std::string(usual_key_env(provider))};
  };
  return {agent("claude", Provider::anthropic, Runtime::claude), agent("codex", Provider::openai, Runtime::codex)};
}

Usage& Usage::operator+=(const Usage& other) {
  input_tokens += other.input_tokens;
  cache_read_tokens += other.cache_read_tokens;
  cache_write_tokens += other.cache_write_tokens;
  output_tokens += other.output_tokens;
  requests += other.requests;
  prompt_bytes += other.prompt_bytes;
  cost_usd += other.cost_usd;
  return *this;
}

}  // namespace cs
