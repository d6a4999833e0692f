// One run of an agent's CLI, as a developer or to answer a question.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "agents/failure.hpp"
#include "core/agent.hpp"
#include "sys/process.hpp"

namespace cs::agents {

struct CliRun {
  const AgentConfig& agent;
  sys::Path folder;
  sys::Path scratch;  // private to this run, and outside `folder`
  std::string prompt;
  std::string schema;  // empty for a developer
  double max_cost = 0;
  Seconds timeout{};
  std::function<void(int group)> on_start;

  bool develops() const { return schema.empty(); }

  // A developer's words are only shown, but an answer must be read whole.
  bool ended_well(const sys::Finished& finished) const { return finished.ok() && (develops() || !finished.clipped); }

  // What a run is charged where nobody can say what it spent.
  double worst_cost() const;

  // `arguments`, then the configured flags, with the prompt on stdin and the allowed environment.
  sys::Command command(std::vector<std::string> arguments) const;
};

Reply run_claude(const CliRun& run);
Reply run_codex(const CliRun& run);
Reply run_custom(const CliRun& run);

// What each CLI printed, read without regard to what it says of its own success.
Reply read_claude_output(const CliRun& run, const sys::Finished& finished);
Reply read_codex_output(const CliRun& run, const sys::Finished& finished);

// For a CLI that ended with no result that we can read.
AgentFailure ended_without_result(const CliRun& run, const sys::Finished& finished);

// Why the CLI's sandbox cannot start here, with the fix; nothing where it can, or is not wanted.
std::optional<std::string> claude_sandbox_problem(const AgentConfig& agent);
std::optional<std::string> codex_sandbox_problem(const AgentConfig& agent);
std::string sandbox_fix(const AgentConfig& agent);

}  // namespace cs::agents
