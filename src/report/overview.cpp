#include "report/overview.hpp"

#include <algorithm>
#include <cmath>

#include "core/window.hpp"

namespace cs::report {
namespace {

struct PhaseLabel {
  Phase phase;
  std::string_view label;
};
// The most pressing first.
constexpr auto phase_labels = std::to_array<PhaseLabel>({{Phase::needs_person, "Needs a person"},
                                                         {Phase::blocked, "Blocked"},
                                                         {Phase::approved, "Ready to merge"},
                                                         {Phase::paused, "Paused"},
                                                         {Phase::merge, "Merging"},
                                                         {Phase::working, "In progress"},
                                                         {Phase::rework, "Rework due"},
                                                         {Phase::review, "Review due"},
                                                         {Phase::waiting, "Waiting"},
                                                         {Phase::unknown, "Unknown"},
                                                         {Phase::ignored, "Set aside"},
                                                         {Phase::done, "Done"}});
static_assert(phase_labels.size() == names(Phase{}).size());

auto find_phase_label(Phase phase) { return std::ranges::find(phase_labels, phase, &PhaseLabel::phase); }

}  // namespace

std::vector<AgentRow> agent_rows(const State& state, const Config& config, Time now,
                                 const std::optional<RepoName>& repo) {
  std::vector<AgentRow> rows;
  for (const auto& agent : known_agents(state, config)) {
    const auto& record = record_of(state, agent);
    const auto change_since = [&](int days) {
      return score_of(state, agent).value -
             score_value(terms_on(state, agent, format_day(now - std::chrono::days(days))));
    };
    AgentRow row{agent,
                 score_of(state, agent, repo),
                 change_since(2),
                 change_since(7),
                 breaker_state(state, agent, now),
                 why_not_writing(state, agent, now),
                 record.blockers_fixed,
                 record.blockers_dismissed};
    double cost = 0;
    for (const auto& merge : state.merges) {
      if (merge.agent != agent || (repo && merge.subject.repo != *repo)) continue;
      ++row.merged;
      cost += merge.cost_usd;
    }
    if (row.merged > 0) row.cost_per_merge = cost / row.merged;
    rows.push_back(std::move(row));
  }
  return rows;
}

std::vector<OpenPull> open_pull_rows(const State& state) {
  std::vector<OpenPull> rows;
  for (const auto& [repo, record] : state.repos) {
    for (const auto& [number, subject] : record.subjects) {
      if (subject.status && subject.status->phase != Phase::done) rows.push_back({{repo, number}, *subject.status});
    }
  }
  std::ranges::stable_sort(
      rows, {}, [](const OpenPull& row) { return std::pair(find_phase_label(row.status.phase), row.status.since); });
  return rows;
}

std::vector<OpenPull> waiting_on_people(const State& state) {
  auto pulls = open_pull_rows(state);
  std::erase_if(pulls, [](const OpenPull& pull) { return !waits_on_person(pull.status.phase); });
  return pulls;
}

std::vector<Subject> stopped_issues(const State& state) {
  std::vector<Subject> issues;
  for (const auto& [repo, records] : state.repos) {
    for (const auto& [number, record] : records.subjects) {
      if (record.work.task && record.work.question) issues.push_back({repo, number});
    }
  }
  return issues;
}

MergeStats merges_since(const State& state, Time since) {
  MergeStats stats;
  std::vector<Seconds> lead_times;
  double cost = 0;
  for (auto merge = state.merges.rbegin(); merge != state.merges.rend() && merge->at >= since; ++merge) {
    stats.merges.push_back(*merge);
    lead_times.push_back(merge->lead_time);
    cost += merge->cost_usd;
  }
  if (lead_times.empty()) return stats;
  stats.mean_cost = cost / static_cast<double>(lead_times.size());
  stats.median_lead_time = median(std::move(lead_times));
  return stats;
}

Totals totals_since(const State& state, Time first_day) {
  Totals sum;
  for (auto day = state.days.lower_bound(format_day(first_day)); day != state.days.end(); ++day) {
    sum.spent_usd += day->second.spent_usd;
    sum.attempts += day->second.attempts;
    sum.merged += day->second.merged;
  }
  return sum;
}

std::string_view phase_label(Phase phase) { return find_phase_label(phase)->label; }

std::string signed_change(double change) { return std::abs(change) < 0.05 ? "0.0" : fmt::format("{:+.1f}", change); }

}  // namespace cs::report
