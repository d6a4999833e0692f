#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/ids.hpp"
#include "core/names.hpp"
#include "core/settings/notify.hpp"
#include "core/time.hpp"

namespace cs {

// Another agent always reviews, so the first two are one mode under two names.
enum class WorkMode { single_agent, lead_reviewer, dual_agent };
constexpr auto names(WorkMode) {
  return std::to_array<std::string_view>({"single-agent", "lead-reviewer", "dual-agent"});
}

// [[work.rules]]: the first whose conditions all hold decides. What it leaves out stays as in [work].
struct RoutingRule {
  std::vector<std::string> labels;  // lower case; the issue must have all of them
  std::vector<RepoName> repos;      // empty: any
  AgentName agent;                  // for a plain `agent` label
  std::optional<WorkMode> mode;
  std::map<AgentName, std::string> models;
  std::optional<int> max_rounds;
  std::optional<NoticeTier> tier;
};

struct WorkCommands {
  std::string setup_command;
  std::string test_command;
};

struct WorkSettings {
  std::string setup_command;
  std::string test_command;
  std::map<RepoName, WorkCommands> repos;  // a hub's commands for one repository
  int max_rounds = 2;
  double max_cost = 5;                         // of one job
  Seconds timeout = std::chrono::minutes(30);  // of one job: set-up, agent and tests together
  WorkMode mode = WorkMode::single_agent;
  AgentName default_agent;  // stands in for the higher scorer until each has `minimum_sample` builds
  int minimum_sample = 0;
  std::vector<std::string> protect;  // globs that agents may not change, beside the built-in ones
  std::vector<RoutingRule> rules;

  WorkCommands commands_for(const RepoName& repo) const {
    const auto own = repos.find(repo);
    return own == repos.end() ? WorkCommands{setup_command, test_command} : own->second;
  }
};

}  // namespace cs
