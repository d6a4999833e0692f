// Who wrote a pull request. Names match whole, never as part of a longer one.
#include <algorithm>

#include "core/decide.hpp"
#include "core/text.hpp"

namespace cs {
namespace {

// fix/<issue>-<agent> or feature/<issue>-<agent>
std::optional<AgentName> agent_of_branch(const Pull& pull, const Config& config) {
  if (pull.fork) return std::nullopt;  // a stranger can give a branch any name
  const auto branch = text::lower(pull.head_ref);
  if (!branch.starts_with("fix/") && !branch.starts_with("feature/")) return std::nullopt;
  const auto number = branch.find('/') + 1;
  const auto dash = branch.find_first_not_of("0123456789", number);
  if (dash == number || dash == std::string::npos || branch[dash] != '-') return std::nullopt;
  const AgentName agent(branch.substr(dash + 1));
  return config.find_agent(agent) != nullptr ? std::optional(agent) : std::nullopt;
}

std::vector<AgentName> declared_authors(const Pull& pull, const Config& config) {
  if (const auto agent = agent_of_branch(pull, config)) return {*agent};
  return labelled_agents(pull.labels, config);
}

}  // namespace

std::vector<AgentName> labelled_agents(const std::vector<std::string>& labels, const Config& config) {
  std::vector<AgentName> agents;
  for (const auto& agent : config.agents) {
    const auto names_it = [&](const std::string& label) {
      return label == "agent:" + agent.name.str() || label == "agent-" + agent.name.str();
    };
    if (std::ranges::any_of(labels, names_it)) agents.push_back(agent.name);
  }
  return agents;
}

std::vector<AgentName> authors_of(const Pull& pull, const State& state, const Config& config) {
  const auto& record = record_of(state, pull.subject);
  if (record.opened_by_agent) return record.authors;
  auto authors = declared_authors(pull, config);
  for (const auto& reworker : record.authors) {
    if (std::ranges::find(authors, reworker) == authors.end()) authors.push_back(reworker);
  }
  return authors;
}

bool opened_by_agent(const Pull& pull, const State& state, const Config& config) {
  return record_of(state, pull.subject).opened_by_agent || !declared_authors(pull, config).empty();
}

std::optional<AgentName> writer_of_head(const Pull& pull, const State& state, const Config& config) {
  if (const auto& published = record_of(state, pull.subject).published) {
    return published->head == pull.head ? std::optional(published->by) : std::nullopt;
  }
  const auto declared = declared_authors(pull, config);
  return declared.size() == 1 ? std::optional(declared.front()) : std::nullopt;
}

}  // namespace cs
