#include "core/attempts.hpp"

#include <algorithm>

#include "core/breaker.hpp"
#include "core/facts.hpp"
#include "core/scores.hpp"
#include "core/signature.hpp"
#include "core/text.hpp"
#include "core/wakes.hpp"
#include "core/window.hpp"

namespace cs {
namespace {

constexpr std::size_t kept_attempts = 50;

void count_failed_rework(SubjectRecord& record, const WorkAttempt& attempt, int round_cap, Time now) {
  ++record.rework_rounds;
  if (worth_retrying(attempt.outcome) && attempt.requests.empty() && record.rework_rounds < round_cap) return;
  record.work.question = Question{describe_end(attempt) +
                                      " Nothing was published. Push a fix, comment `/rework` with guidance for "
                                      "another round, or close the pull request.",
                                  attempt.head, now};
}

}  // namespace

std::vector<AgentName> by_score(std::vector<AgentName> agents, const State& state) {
  std::ranges::stable_sort(agents, std::greater(),
                           [&](const AgentName& agent) { return score_of(state, agent).value; });
  return agents;
}

WriterChoice first_free_writer(const std::vector<AgentName>& in_order, const State& state, Time now) {
  std::vector<std::string> reasons;
  std::optional<Time> resumes_at;
  for (const auto& agent : in_order) {
    const auto reason = why_not_writing(state, agent, now);
    if (!reason) return {agent, text::join(reasons, " ")};
    reasons.push_back(*reason);
    resumes_at = sooner(resumes_at, writes_again_at(state, agent, now));
  }
  return {{}, text::join(reasons, " "), resumes_at};
}

ClaimResult start_attempt(State& state, const Claim& wanted, WorkAttempt attempt, const BudgetSettings& budget,
                          Time now) {
  auto result = claim(state, wanted, budget, now);
  if (!result.lease) return result;
  attempt.lease = wanted.id;
  attempt.agent = wanted.agent;
  attempt.head = wanted.head;
  attempt.at = now;
  auto& work = touch(state, wanted.subject, now).work;
  work.question.reset();
  work.attempts.push_back(std::move(attempt));
  keep_last(work.attempts, kept_attempts);
  return result;
}

WorkAttempt* find_attempt(WorkRecord& work, const std::string& lease) {
  const auto found = std::ranges::find(work.attempts, lease, &WorkAttempt::lease);
  return found == work.attempts.end() ? nullptr : &*found;
}

std::vector<std::string> failures_to_show(const State& state, const AgentName& writer, const AgentName& first_choice,
                                          Time now) {
  std::vector<std::string> failures;
  const auto add = [&](const AgentName& agent) {
    if (breaker_state(state, agent, now) == BreakerState::closed) return;
    for (const auto& error : record_of(state, agent).breaker.errors) failures.push_back(error.text);
  };
  add(writer);
  if (first_choice != writer) add(first_choice);
  return failures;
}

void end_attempt(State& state, const Subject& subject, const Lease& lease, const AttemptEnd& end, int round_cap,
                 Time now) {
  if (!settle(state, subject, lease.id, {.spent_usd = end.spent_usd}, now)) return;
  const bool tests_failed = end.outcome == WorkOutcome::tests_failed;
  if (end.outcome == WorkOutcome::unavailable) mark_unavailable(state, lease.agent, text::clip(end.detail, 300), now);

  // A trial that published nothing gives no build to judge it by, so the next job is the trial.
  if (end.outcome != WorkOutcome::published &&
      record_of(state, lease.agent).breaker.trial_started_at == lease.taken_at) {
    state.agents[lease.agent].breaker.trial_started_at.reset();
  }

  auto& record = touch(state, subject, now);
  auto* attempt = find_attempt(record.work, lease.id);
  if (!attempt) return;
  attempt->outcome = end.outcome;
  attempt->detail = text::clip(tests_failed ? error_lines(end.detail) : end.detail, kept_detail_bytes);
  if (end.outcome == WorkOutcome::unavailable || end.outcome == WorkOutcome::stale) return;
  record.work.answered.insert(record.work.answered.end(), attempt->requests.begin(), attempt->requests.end());
  if (lease.kind == LeaseKind::rework && end.outcome != WorkOutcome::published) {
    count_failed_rework(record, *attempt, round_cap, now);
  }
}

void adopt_pushed_rework(State& state, const Pull& pull, Time now) {
  const auto& attempts = record_of(state, pull.subject).work.attempts;
  if (attempts.empty() || attempts.back().outcome != WorkOutcome::started || attempts.back().commit != pull.head ||
      live_lease(state, pull.subject, now)) {
    return;
  }
  auto& work = touch(state, pull.subject, now).work;
  auto& attempt = work.attempts.back();
  attempt.outcome = WorkOutcome::published;
  work.answered.insert(work.answered.end(), attempt.requests.begin(), attempt.requests.end());
  record_publication(state,
                     {.pull = pull.subject,
                      .agent = attempt.agent,
                      .head = attempt.commit,
                      .kind = LeaseKind::rework,
                      .parent = attempt.head},
                     now);
}

std::string describe_end(const WorkAttempt& attempt) {
  constexpr auto phrases =
      std::to_array<std::string_view>({"'s job ended without a result", "'s change was published", " changed nothing",
                                       "'s change was refused", "'s change failed the tests", " could not finish",
                                       " could not start", " was unavailable", "'s change was dropped"});
  static_assert(phrases.size() == names(WorkOutcome{}).size());
  const auto detail = text::clip(text::one_line(attempt.detail), 400);
  return fmt::format("{}{}{}{}{}", attempt.agent, phrases.at(static_cast<std::size_t>(attempt.outcome)),
                     detail.empty() ? "" : ": ", detail, detail.ends_with('.') ? "" : ".");
}

}  // namespace cs
