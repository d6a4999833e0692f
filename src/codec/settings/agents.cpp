// [agents.NAME]: a table named claude or codex changes that agent, and any other adds one.
#include <algorithm>

#include "codec/config.hpp"
#include "core/text.hpp"

namespace cs {
namespace {

void check_agent_variable(const toml::Table& table, std::string_view key, const std::string& name) {
  const auto in_name = [](char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; };
  // The value is left out of the message, since it may be the key itself.
  if (name.empty() || name.size() > 64 || !std::all_of(name.begin(), name.end(), in_name)) {
    table.fail_at(key, "takes the name of an environment variable, such as OPENROUTER_API_KEY, and never its value");
  }
  for (const std::string_view ours : {"github_", "gh_", "actions_", "countersign_", "orchestrator_pat", "maestro_"}) {
    if (text::lower(name).starts_with(ours)) {
      table.fail_at(key, fmt::format("cannot give {} to an agent, as it may hold a GitHub credential; "
                                     "use a variable of the agent's own",
                                     name));
    }
  }
}

void read_agent_endpoint(const toml::Table& table, AgentConfig& agent) {
  const auto usual_provider = agent.provider;
  const bool has_provider = table.read("provider", agent.provider);
  const bool has_runtime = table.read("runtime", agent.runtime);
  if (table.read("command", agent.command) && !has_runtime) agent.runtime = Runtime::command;
  if (agent.runtime == Runtime::command && !has_provider) agent.provider.reset();
  if (agent.provider != usual_provider) agent.key_env.clear();

  if (table.read("base_url", agent.base_url)) {
    agent.base_url = std::string(text::trim(agent.base_url));
    const auto url = text::lower(agent.base_url);
    if (!url.starts_with("https://") && !url.starts_with("http://")) {
      table.fail_at("base_url", "must start with https:// or http://");
    }
    while (agent.base_url.ends_with('/')) agent.base_url.pop_back();
    if (!agent.provider && !agent.runtime) agent.provider = Provider::openai_chat;
  }

  if (table.read("key_env", agent.key_env)) {
    agent.key_env = std::string(text::trim(agent.key_env));
    check_agent_variable(table, "key_env", agent.key_env);
  } else if (agent.key_env.empty() && agent.base_url.empty() && agent.provider) {
    // With a base_url there is no default, so that a vendor's key never goes to another host unasked.
    agent.key_env = usual_key_env(*agent.provider);
  }

  bool over_http = true;
  table.read("http", over_http);
  if (!over_http) agent.provider.reset();
}

void read_agent_prices(const toml::Table& table, AgentConfig& agent) {
  const auto given = table.table("prices");
  Prices prices;
  const bool has_input = given.read("input", prices.input);
  const bool has_output = given.read("output", prices.output);
  prices.cache_read = prices.input;
  prices.cache_write = prices.input * 1.25;
  given.read("cache_read", prices.cache_read);
  given.read("cache_write", prices.cache_write);
  if (given.keys().empty()) return;
  if (!has_input || !has_output) {
    table.fail_at("prices", "needs input and output, in dollars per million tokens: { input = 2, output = 10 }");
  }
  agent.prices = prices;
}

void read_agent_options(const toml::Table& table, AgentConfig& agent) {
  if (table.read("model", agent.model)) agent.model = std::string(text::trim(agent.model));
  if (table.read("effort", agent.effort)) agent.effort = text::lower(text::trim(agent.effort));
  if (int tokens = 0; table.read("max_output_tokens", tokens, 256, 1'000'000)) agent.max_output_tokens = tokens;
  if (Seconds timeout{}; table.read_minutes("timeout_minutes", timeout)) agent.timeout = timeout;
  table.read("tools", agent.tools);
  table.read("sandbox", agent.sandbox);
  table.read("flags", agent.flags);
  table.read("env", agent.env);
  for (auto& name : agent.env) {
    name = std::string(text::trim(name));
    check_agent_variable(table, "env", name);
  }
}

void check_agent(const toml::Table& agents, const std::string& key, const AgentConfig& agent) {
  if (!agent.provider && !agent.runtime) {
    agents.fail_at(key, "needs a provider (anthropic, openai, openai-chat) or a runtime (claude, codex, command)");
  }
  if ((agent.runtime == Runtime::command) == agent.command.empty()) {
    agents.fail_at(key, R"(needs runtime = "command" and command = ["program", "argument"] together)");
  }
  if (agent.provider == Provider::openai_chat && agent.model.empty()) {
    agents.fail_at(key, "needs a model, as a chat endpoint has no default one");
  }
}

}  // namespace

void read_agent_settings(const toml::Table& root, Config& config) {
  const auto agents = root.table("agents");
  for (const auto& key : agents.keys()) {
    const auto name = parse_agent(key);
    auto agent = std::find_if(config.agents.begin(), config.agents.end(),
                              [&](const AgentConfig& known) { return known.name == name; });
    if (agent == config.agents.end()) agent = config.agents.insert(agent, {.name = name});
    const auto table = agents.table(key);
    read_agent_endpoint(table, *agent);
    read_agent_prices(table, *agent);
    read_agent_options(table, *agent);
    check_agent(agents, key, *agent);
  }
}

}  // namespace cs
