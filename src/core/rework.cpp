#include "core/rework.hpp"

#include <algorithm>

namespace cs {
namespace {

const WorkRecord& work_on_pull(const Pull& pull, const State& state) {
  static const WorkRecord none;
  const auto repo = state.repos.find(pull.subject.repo);
  if (repo == state.repos.end()) return none;
  const auto record = repo->second.subjects.find(pull.subject.number);
  return record == repo->second.subjects.end() ? none : record->second.work;
}

}  // namespace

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

std::vector<std::string> unanswered_requests(const Pull& pull, const State& state) {
  std::vector<std::string> ids;
  for (const auto& command : pull.commands) {
    if (command.kind == CommandKind::rework) ids.push_back(command.id);
  }
  for (const auto& request : pull.change_requests) ids.push_back(fmt::format("changes-{}", request.review_id));
  const auto& answered = work_on_pull(pull, state).answered;
  std::erase_if(ids, [&](const std::string& id) { return std::ranges::find(answered, id) != answered.end(); });
  return ids;
}

std::optional<std::string> open_question(const Pull& pull, const State& state) {
  const auto& question = work_on_pull(pull, state).question;
  if (!question || question->head != pull.head || !unanswered_requests(pull, state).empty()) return std::nullopt;
  return question->text;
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
