#include "codec/config.hpp"
#include "core/text.hpp"

namespace cs {
namespace {

constexpr int most_rework_rounds = 20;

void require_writer(const toml::Table& table, std::string_view key, const AgentName& name, const Config& config) {
  const auto* agent = config.find_agent(name);
  if (agent && agent->runtime) return;
  table.fail_at(
      key, fmt::format("'{0}' is not an agent that can write. Check the name, or give [agents.{0}] a runtime.", name));
}

RoutingRule read_routing_rule(const toml::Table& table, const Config& config) {
  RoutingRule rule;
  table.read("labels", rule.labels);
  for (auto& label : rule.labels) label = text::lower(text::trim(label));
  table.read("repos", rule.repos);
  if (table.read("agent", rule.agent)) require_writer(table, "agent", rule.agent, config);
  table.read("mode", rule.mode);
  table.read("tier", rule.tier);
  if (int rounds = 0; table.read("max_rounds", rounds, 0, most_rework_rounds)) rule.max_rounds = rounds;
  if (std::string model; table.read("model", model)) {
    for (const auto& agent : config.agents) rule.models[agent.name] = model;
  }
  const auto models = table.table("models");
  for (const auto& key : models.keys()) {
    const AgentName name(text::lower(text::trim(key)));
    require_writer(models, key, name, config);
    models.read(key, rule.models[name]);
  }
  return rule;
}

}  // namespace

void read_work_settings(const toml::Table& root, Config& config) {
  const auto table = root.table("work");
  auto& work = config.work;
  table.read("setup_command", work.setup_command);
  table.read("test_command", work.test_command);
  table.read("max_rounds", work.max_rounds, 0, most_rework_rounds);
  if (table.read("max_cost", work.max_cost) && work.max_cost == 0) {
    table.fail_at("max_cost", "must be above 0. To turn rework off, set max_rounds = 0.");
  }
  if (table.read_minutes("timeout_minutes", work.timeout) && work.timeout > std::chrono::hours(5)) {
    table.fail_at("timeout_minutes", "must be 300 or less, since Actions ends a job after six hours.");
  }
  table.read("mode", work.mode);
  if (table.read("default_agent", work.default_agent))
    require_writer(table, "default_agent", work.default_agent, config);
  table.read("minimum_sample", work.minimum_sample, 0, 100);
  table.read("protect", work.protect);

  const auto repos = table.table("repos");
  for (const auto& key : repos.keys()) {
    WorkCommands commands{work.setup_command, work.test_command};
    repos.table(key).read("setup_command", commands.setup_command);
    repos.table(key).read("test_command", commands.test_command);
    try {
      work.repos[parse_repo(key)] = commands;
    } catch (const Error& error) {
      repos.fail_at(key, error.what());
    }
  }
  for (const auto& rule : table.tables("rules")) work.rules.push_back(read_routing_rule(rule, config));
}

}  // namespace cs
