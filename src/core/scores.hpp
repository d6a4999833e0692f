// 100 × (0.4 build + 0.3 approval + 0.2 speed + 0.1 rework); docs/scoring.md defines the terms.
#pragma once

#include <optional>
#include <vector>

#include "core/config.hpp"
#include "core/state.hpp"

namespace cs {

inline constexpr std::size_t build_window = 100;
inline constexpr std::size_t pull_window = 20;

inline constexpr ScoreTerms score_weights{.build = 40, .approval = 30, .speed = 20, .rework = 10};

struct Score {
  double value = 50;
  ScoreTerms terms;
  int builds = 0;
  int passed = 0;
  int pulls = 0;
};

double score_value(const ScoreTerms& terms);

// With `repo`, from that repository's share of the windows.
Score score_of(const State& state, const AgentName& agent, const std::optional<RepoName>& repo = std::nullopt);

// At the end of a day, as far as the history reaches.
ScoreTerms terms_on(const State& state, const AgentName& agent, const std::string& day);

// The configured agents, then any others that have a record.
std::vector<AgentName> known_agents(const State& state, const Config& config);

}  // namespace cs
