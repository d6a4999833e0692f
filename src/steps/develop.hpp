// Runs an agent in a folder, then the tests, and gives a failure back to it once.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/agent.hpp"
#include "core/work.hpp"
#include "sys/git/repository.hpp"

namespace cs::steps {

struct WritingJob {
  AgentConfig agent;  // with the model and flags for this job
  sys::Path folder;
  Sha base;  // the commit that the folder is compared with
  std::string prompt;
  std::string setup_command;  // each for `sh -c`, with no secret in its environment; empty: none
  std::string test_command;
  std::vector<std::string> protect;
  Seconds timeout{1800};  // of everything together
  double max_cost = 5;
  std::function<void(int group)> on_start;  // gets each child's process group
  bool resumed = false;                     // the folder already holds unfinished edits of this work
};

struct Written {
  // Nothing where the edits are fit to commit; else why not.
  std::optional<WorkOutcome> problem;
  std::string detail;                // the agent's summary, or the cause: for tests_failed, the end of their output
  std::vector<git::FileEdit> edits;  // without what the set-up and the tests left behind
  Usage usage;
};

// The end of the command's output where it fails; nothing where it passes or `line` is empty.
std::optional<std::string> command_failure(const std::string& line, const sys::Path& folder, Seconds timeout,
                                           const std::function<void(int group)>& on_start);

// AGENTS.md and CLAUDE.md at the root of `trusted`, for WritingContext::instructions.
std::string writing_instructions(const git::Repository& objects, const Sha& trusted);

// `objects` holds the base commit, out of the agent's reach.
Written develop_and_test(const git::Repository& objects, const WritingJob& job);

}  // namespace cs::steps
