// The figures that the score table, the summary and the report share.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/breaker.hpp"
#include "core/scores.hpp"

namespace cs::report {

struct AgentRow {
  AgentName name;
  Score score;
  double since_yesterday = 0;  // from its start, in UTC
  double over_week = 0;
  BreakerState breaker = BreakerState::closed;
  std::optional<std::string> trouble;  // why it does not write now
  int blockers_fixed = 0;
  int blockers_dismissed = 0;
  int merged = 0;  // among the merges that the state keeps
  std::optional<double> cost_per_merge;
};
// With `repo`, the score and the merges are that repository's alone.
std::vector<AgentRow> agent_rows(const State& state, const Config& config, Time now,
                                 const std::optional<RepoName>& repo = std::nullopt);

struct OpenPull {
  Subject subject;
  PullStatus status;
};
// What waits on a person first, and in each phase the longest wait first.
std::vector<OpenPull> open_pull_rows(const State& state);
std::vector<OpenPull> waiting_on_people(const State& state);

// The issues on which the agents have stopped with a question, before there is a pull request.
std::vector<Subject> stopped_issues(const State& state);

struct MergeStats {
  std::vector<Merge> merges;  // newest first
  std::optional<Seconds> median_lead_time;
  std::optional<double> mean_cost;
};
MergeStats merges_since(const State& state, Time since);

// From that day to the newest.
Totals totals_since(const State& state, Time first_day);

std::string_view phase_label(Phase phase);  // "Needs a person"
std::string signed_change(double change);   // "+1.2", "-0.4" or "0.0"

}  // namespace cs::report
