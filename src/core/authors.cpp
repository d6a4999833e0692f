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
  std::vector<AgentName> labelled;
  for (const auto& agent : config.agents) {
    const auto names_it = [&](const std::string& label) { return agent_in_label(label, config) == agent.name; };
    if (std::ranges::any_of(pull.labels, names_it)) labelled.push_back(agent.name);
  }
  return labelled;
}

}  // namespace

// "agent-" also starts ordinary labels, so it counts only before a configured name.
AgentName agent_in_label(std::string_view label, const Config& config) {
  if (!label.starts_with("agent:") && !label.starts_with("agent-")) return {};
  AgentName name(text::trim(label.substr(6)));
  return label[5] == ':' || config.find_agent(name) ? name : AgentName();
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
