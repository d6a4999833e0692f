// The contents of .github/countersign.toml; a default-constructed Config is the absent file.
#pragma once

#include "core/agent.hpp"
#include "core/settings/github.hpp"
#include "core/settings/limits.hpp"
#include "core/settings/notify.hpp"
#include "core/settings/review.hpp"
#include "core/settings/visual.hpp"
#include "core/settings/work.hpp"

namespace cs {

inline constexpr std::string_view config_path = ".github/countersign.toml";

struct Config {
  std::vector<AgentConfig> agents = default_agents();
  ReviewSettings review;
  BudgetSettings budget;
  BreakerSettings breaker;
  MergeSettings merge;
  WorkSettings work;
  NotifySettings notify;
  VisualSettings visual;
  GitHubSettings github;

  const AgentConfig* find_agent(const AgentName& name) const;
  // Throws Error(invalid) with the configured names.
  const AgentConfig& agent(const AgentName& name) const;
};

}  // namespace cs
