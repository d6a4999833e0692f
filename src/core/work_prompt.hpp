// The prompts for an agent that writes. Whatever others wrote stands in a fence that it cannot close.
#pragma once

#include <string>
#include <vector>

#include "core/review.hpp"
#include "core/work.hpp"

namespace cs {

struct WritingContext {
  std::string reference;  // "issue #7", "ticket T-042"
  std::string title;
  std::string body;
  std::string instructions;  // AGENTS.md and CLAUDE.md, from the default branch
  std::string test_command;
  std::vector<std::string> protect;          // beside the built-in paths
  std::vector<WorkAttempt> attempts;         // earlier ones at this work, by any agent
  std::vector<std::string> recent_failures;  // what opened a breaker, for a trial or a takeover
};

struct Remark {
  std::string by;
  std::string text;
  std::string path;  // empty unless it is an inline comment
  int line = 0;
};

struct FailedCheck {
  std::string name;
  std::string log;  // the relevant part
};

struct Feedback {
  std::vector<Finding> findings;  // only those that stand are shown
  std::vector<Remark> remarks;    // from people with write access
  std::vector<FailedCheck> checks;
};

std::string implement_prompt(const WritingContext& context);
std::string rework_prompt(const WritingContext& context, const Feedback& feedback);

// The agent keeps no memory between runs, so this repeats the first prompt.
std::string failed_tests_prompt(std::string_view first_prompt, std::string_view command, std::string_view output);

// What a round was asked to do, in a few lines, for WorkAttempt::asked.
std::string feedback_digest(const Feedback& feedback);

}  // namespace cs
