// Runs an agent's CLI as a developer. It edits files in the folder, and the caller commits them.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "agents/reach.hpp"
#include "core/agent.hpp"
#include "sys/files.hpp"

namespace cs::agents {

struct Task {
  sys::Path folder;
  // The folder's own AGENTS.md, CLAUDE.md, hooks and settings are not loaded: put trusted instructions here.
  std::string prompt;
  double max_cost = 5;
  std::optional<Seconds> timeout;           // default: the agent's own
  std::function<void(int group)> on_start;  // gets the CLI's process group
};

struct Development {
  std::string summary;  // the agent's last words: to be shown, never believed
  Usage usage;          // also after a failure
  std::optional<AgentFailure> failure;
};

// For another model or tier, pass a copy of the agent with `model` set.
// What goes wrong with the agent comes back as `failure`, never as an exception.
Development develop(const AgentConfig& agent, const Task& task);

}  // namespace cs::agents
