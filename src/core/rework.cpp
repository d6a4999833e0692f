#include "core/rework.hpp"

namespace cs {

std::optional<Origin> origin_of(const Pull& pull, const State& state) {
  const auto repo = state.repos.find(pull.subject.repo);
  if (pull.fork || repo == state.repos.end()) return std::nullopt;
  for (const auto& [number, record] : repo->second.subjects) {
    if (!record.work.task) continue;
    Origin origin{.issue = number, .task = &*record.work.task};
    for (const auto& share : origin.task->assignments) {
      (share.branch == pull.head_ref ? origin.assignment : origin.rival) = &share;
    }
    if (origin.assignment) return origin;
  }
  return std::nullopt;
}

int round_cap(const Pull& pull, const State& state, const Config& config) {
  const auto origin = origin_of(pull, state);
  return origin ? origin->task->max_rounds : config.work.max_rounds;
}

std::optional<std::string> lost_to_rival(const Pull& pull, const State& state) {
  const auto origin = origin_of(pull, state);
  if (!origin || origin->task->winner == 0 || origin->task->winner == pull.subject.number) return std::nullopt;
  return fmt::format(
      "#{0} was chosen for issue #{1}, and only one of the two can merge. Close this one, or close #{0} "
      "unmerged to let this one through.",
      origin->task->winner, origin->issue);
}

}  // namespace cs
