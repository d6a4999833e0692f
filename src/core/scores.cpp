#include "core/scores.hpp"

#include <limits>

#include "core/window.hpp"

namespace cs {
namespace {

// Reaching "approved and green" in this time gives half of the speed term.
constexpr double par_seconds = 4 * 60 * 60;

double smoothed_rate(int hits, int total) { return (hits + 1.0) / (total + 2.0); }

}  // namespace

double score_value(const ScoreTerms& terms) {
  const auto& weight = score_weights;
  return weight.build * terms.build + weight.approval * terms.approval + weight.speed * terms.speed +
         weight.rework * terms.rework;
}

Score score_of(const State& state, const AgentName& agent, const std::optional<RepoName>& repo) {
  const auto& record = record_of(state, agent);
  Score score;
  for (const auto& build : record.builds) {
    if (repo && build.repo != *repo) continue;
    ++score.builds;
    score.passed += build.passed ? 1 : 0;
  }
  int approved = 0;
  double rounds = 0;
  std::vector<double> seconds;
  for (const auto& pull : record.pulls) {
    if (repo && pull.subject.repo != *repo) continue;
    ++score.pulls;
    approved += pull.approved_at_first_review ? 1 : 0;
    rounds += pull.rework_rounds;
    seconds.push_back(pull.time_to_ready ? static_cast<double>(pull.time_to_ready->count())
                                         : std::numeric_limits<double>::infinity());
  }
  score.terms.build = smoothed_rate(score.passed, score.builds);
  score.terms.approval = smoothed_rate(approved, score.pulls);
  if (score.pulls > 0) {
    score.terms.speed = par_seconds / (par_seconds + median(std::move(seconds)));
    score.terms.rework = 1 / (1 + rounds / score.pulls);
  }
  score.value = score_value(score.terms);
  return score;
}

ScoreTerms terms_on(const State& state, const AgentName& agent, const std::string& day) {
  const auto& history = record_of(state, agent).history;
  const auto after = history.upper_bound(day);
  return after == history.begin() ? ScoreTerms{} : std::prev(after)->second;
}

std::vector<AgentName> known_agents(const State& state, const Config& config) {
  std::vector<AgentName> agents;
  agents.reserve(config.agents.size());
  for (const auto& agent : config.agents) agents.push_back(agent.name);
  for (const auto& entry : state.agents) {
    if (config.find_agent(entry.first) == nullptr) agents.push_back(entry.first);
  }
  return agents;
}

}  // namespace cs
