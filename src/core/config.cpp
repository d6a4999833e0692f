#include "core/config.hpp"

#include "core/text.hpp"

namespace cs {

const AgentConfig* Config::find_agent(const AgentName& name) const {
  for (const auto& candidate : agents) {
    if (candidate.name == name) return &candidate;
  }
  return nullptr;
}

const AgentConfig& Config::agent(const AgentName& name) const {
  if (const auto* found = find_agent(name)) return *found;
  std::vector<std::string> known;
  known.reserve(agents.size());
  for (const auto& candidate : agents) known.push_back(candidate.name.str());
  fail(ErrorKind::invalid, "There is no agent '{}'. Use one of {}, or add [agents.{}] to {}.", name,
       text::join(known, ", "), name, config_path);
}

}  // namespace cs
