#include "core/state.hpp"

#include <algorithm>

#include "core/window.hpp"

namespace cs {
namespace {

constexpr std::size_t kept_closed_pulls = 20;
constexpr std::size_t kept_idle_issues = 100;
constexpr std::size_t kept_merges = 100;
constexpr std::size_t kept_breaker_events = 40;
constexpr auto late_settlement_grace = std::chrono::hours(24);

bool is_open_pull(const SubjectRecord& record) { return record.status && record.status->phase != Phase::done; }

bool has_open_pull(const RepoRecord& repo, const SubjectRecord& issue) {
  return issue.work.task && std::ranges::any_of(issue.work.task->assignments, [&](const Assignment& assignment) {
           const auto pull = repo.subjects.find(assignment.pull);
           return pull != repo.subjects.end() && is_open_pull(pull->second);
         });
}

// An issue whose pull requests have all been opened and closed has no more use than they have.
bool is_finished_subject(const SubjectRecord& record) {
  if (record.status) return true;
  return record.work.task &&
         std::ranges::all_of(record.work.task->assignments, [](const Assignment& share) { return share.pull != 0; });
}

void prune_subjects(RepoRecord& repo, Time now) {
  using Aged = std::vector<std::pair<Time, int>>;
  Aged finished;
  Aged idle;
  for (auto& entry : repo.subjects) {
    auto& record = entry.second;
    std::erase_if(record.leases, [&](const Lease& lease) { return lease.expires_at + late_settlement_grace < now; });
    if (!record.leases.empty() || is_open_pull(record) || has_open_pull(repo, record)) continue;
    (is_finished_subject(record) ? finished : idle).emplace_back(record.touched_at, entry.first);
  }
  const auto drop_oldest = [&](Aged& aged, std::size_t kept) {
    std::ranges::sort(aged);
    for (std::size_t i = 0; i < aged.size(); ++i) {
      const bool expired = aged[i].first + std::chrono::days(history_days) < now;
      if (expired || i + kept < aged.size()) repo.subjects.erase(aged[i].second);
    }
  };
  drop_oldest(finished, kept_closed_pulls);
  drop_oldest(idle, kept_idle_issues);
}

}  // namespace

const SubjectRecord& record_of(const State& state, const Subject& subject) {
  static const SubjectRecord none;
  const auto repo = state.repos.find(subject.repo);
  if (repo == state.repos.end()) return none;
  const auto found = repo->second.subjects.find(subject.number);
  return found == repo->second.subjects.end() ? none : found->second;
}

const AgentRecord& record_of(const State& state, const AgentName& agent) {
  static const AgentRecord none;
  const auto found = state.agents.find(agent);
  return found == state.agents.end() ? none : found->second;
}

Totals totals_on(const State& state, Time day) {
  const auto found = state.days.find(format_day(day));
  return found == state.days.end() ? Totals{} : found->second;
}

SubjectRecord& touch(State& state, const Subject& subject, Time now) {
  auto& record = state.repos[subject.repo].subjects[subject.number];
  record.touched_at = now;
  return record;
}

std::vector<int> open_pulls(const State& state, const RepoName& repo) {
  std::vector<int> numbers;
  const auto found = state.repos.find(repo);
  if (found == state.repos.end()) return numbers;
  for (const auto& [number, record] : found->second.subjects) {
    if (is_open_pull(record)) numbers.push_back(number);
  }
  return numbers;
}

void prune(State& state, Time now) {
  for (auto& entry : state.repos) prune_subjects(entry.second, now);

  const auto first_day = format_day(now - std::chrono::days(history_days - 1));
  state.days.erase(state.days.begin(), state.days.lower_bound(first_day));
  for (auto& entry : state.agents) {
    // The last point before the window says where the score stood as the window began.
    auto& history = entry.second.history;
    const auto inside = history.upper_bound(first_day);
    if (inside != history.begin()) history.erase(history.begin(), std::prev(inside));
  }
  keep_last(state.merges, kept_merges);
  keep_last(state.breaker_history, kept_breaker_events);
}

}  // namespace cs
