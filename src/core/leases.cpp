#include "core/leases.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "core/breaker.hpp"
#include "core/text.hpp"

namespace cs {
namespace {

using namespace std::chrono_literals;

// After the first, second and third attempt without a result: for a hiccup, a short outage and a long one.
constexpr std::array<Seconds, 3> back_offs{1min, 30min, 3h};
constexpr int unfinished_limit = back_offs.size() + 1;
constexpr auto replica_lag = 2min;  // after this long GitHub is believed: the review was deleted, or the branch reset
constexpr auto usual_job_time = 15min;
constexpr std::size_t problem_bytes = 300;
constexpr double rounding_usd = 1e-6;

bool is_writing_lease(LeaseKind kind) { return kind == LeaseKind::implement || kind == LeaseKind::rework; }

// An issue is counted by agent, whatever commit it starts from; a pull request by head, whoever works on it.
template <class Work>
bool is_same_work(const Unfinished& earlier, const Work& work) {
  if (earlier.kind != work.kind) return false;
  return work.kind == LeaseKind::implement ? earlier.agent == work.agent : earlier.head == work.head;
}

double left_for_subject(const State& state, const Subject& subject, const BudgetSettings& budget) {
  if (subject.number == 0) return std::numeric_limits<double>::infinity();
  const auto& record = record_of(state, subject);
  return budget.per_pr - (record.spent_usd - record.forgiven_usd);
}

void charge(State& state, const Subject& subject, Time day, double usd, int attempts) {
  auto& repo = state.repos[subject.repo];
  auto& record = repo.subjects[subject.number];
  record.spent_usd = std::max(0.0, record.spent_usd + usd);
  record.attempts += attempts;
  for (Totals* totals : {&repo.totals, &state.days[format_day(day)]}) {
    totals->spent_usd = std::max(0.0, totals->spent_usd + usd);
    totals->attempts += attempts;
  }
}

std::optional<Decision> refusal_by_lease(const State& state, const Claim& claim, Time now) {
  if (claim.subject.number == 0) return std::nullopt;
  for (const auto& lease : record_of(state, claim.subject).leases) {
    const bool side_by_side =
        lease.kind == LeaseKind::implement && claim.kind == LeaseKind::implement && lease.agent != claim.agent;
    if (now < lease.expires_at && !side_by_side) return Decision{Phase::working, describe(lease)};
  }
  return std::nullopt;
}

std::optional<Decision> refusal_by_back_off(const State& state, const Claim& claim, Time now) {
  const auto& record = record_of(state, claim.subject);
  const auto earlier = std::ranges::find_if(record.unfinished, [&](const auto& u) { return is_same_work(u, claim); });
  if (earlier == record.unfinished.end()) return std::nullopt;
  if (claim.asked_at && *claim.asked_at >= earlier->at) return std::nullopt;
  if (!claim.review_request.empty() && claim.review_request != record.answered_review_request) return std::nullopt;

  const bool lost = earlier->problem.empty();
  const auto what = fmt::format("The last attempt to {} gave no result ({}).", name_of(claim.kind),
                                lost ? "the job ended early" : earlier->problem);
  const auto remedy = claim.kind == LeaseKind::review   ? "comment /review"
                      : claim.kind == LeaseKind::rework ? "comment /rework"
                                                        : "label the issue again";
  if (earlier->count >= unfinished_limit) {
    return Decision{Phase::needs_person, fmt::format("{} Fix the cause, then {}.", what, remedy), Action::none,
                    Cause::unfinished};
  }
  const auto next = earlier->at + back_offs.at(std::max(earlier->count, 1) - 1);
  if (now >= next || (lost && earlier->count == 1)) return std::nullopt;
  return Decision{
      .phase = Phase::waiting,
      .reason = fmt::format("{} The first pass after {} tries again; to try now, {}.", what, format_time(next), remedy),
      .resumes_at = next};
}

// What running jobs hold of the day's budget. Most of it comes back when they end.
double reserved_today(const State& state, Time now) {
  double usd = 0;
  for (const auto& repo : state.repos) {
    for (const auto& subject : repo.second.subjects) {
      for (const auto& lease : subject.second.leases) {
        if (now < lease.expires_at && format_day(lease.taken_at) == format_day(now)) usd += lease.reserved_usd;
      }
    }
  }
  return usd;
}

std::optional<Decision> refusal_by_budget(const State& state, const Claim& claim, const BudgetSettings& budget,
                                          Time now) {
  if (claim.free) return std::nullopt;
  const auto too_little = [&](double left) { return left < rounding_usd || left + rounding_usd < claim.estimate_usd; };
  const auto shortfall = [&](double left, double limit) {
    if (left < rounding_usd) return fmt::format("of {} is spent", text::dollars(limit));
    return fmt::format("has {} left of {}, and the next step needs about {}", text::dollars(left), text::dollars(limit),
                       text::dollars(claim.estimate_usd));
  };
  const auto spent = [](int attempts) { return fmt::format("of {} is spent", text::count(attempts, "attempt")); };
  const auto until_reset = [&](const std::string& state_of_it, std::string_view key) {
    return Decision{Phase::paused,
                    fmt::format("The budget for #{0} {1}. Raise budget.{2}, or run `countersign reset --pr {0}`.",
                                claim.subject.number, state_of_it, key)};
  };
  const auto until_tomorrow = [&](const std::string& state_of_it, std::string_view key) {
    return Decision{
        .phase = Phase::paused,
        .reason = fmt::format("The day's budget {}. Wait for 00:00 UTC, or raise budget.{}.", state_of_it, key),
        .resumes_at = std::chrono::floor<std::chrono::days>(now) + 24h};
  };

  if (const double left = left_for_subject(state, claim.subject, budget); too_little(left)) {
    return until_reset(shortfall(left, budget.per_pr), "per_pr");
  }
  if (claim.subject.number != 0 && record_of(state, claim.subject).attempts >= budget.attempts_per_pr) {
    return until_reset(spent(budget.attempts_per_pr), "attempts_per_pr");
  }
  const auto today = totals_on(state, now);
  if (today.attempts >= budget.attempts_per_day)
    return until_tomorrow(spent(budget.attempts_per_day), "attempts_per_day");
  const double left = budget.per_day - today.spent_usd;
  if (!too_little(left)) return std::nullopt;
  if (too_little(left + reserved_today(state, now))) return until_tomorrow(shortfall(left, budget.per_day), "per_day");
  return Decision{
      .phase = Phase::waiting,
      .reason = "Running jobs have reserved the rest of the day's budget. Wait for them, or raise budget.per_day.",
      .resumes_at = now + usual_job_time};
}

void count_as_unfinished(SubjectRecord& record, const Claim& claim, Time now) {
  if (claim.kind != LeaseKind::implement) {
    std::erase_if(record.unfinished, [&](const Unfinished& earlier) { return earlier.head != claim.head; });
  }
  Unfinished attempt{claim.kind, claim.agent, claim.head, 1, now, ""};
  const auto earlier = std::ranges::find_if(record.unfinished, [&](const auto& u) { return is_same_work(u, claim); });
  if (earlier == record.unfinished.end()) {
    record.unfinished.push_back(std::move(attempt));
  } else {
    attempt.count += earlier->count;
    *earlier = std::move(attempt);
  }
}

std::optional<Lease> take_out_lease(State& state, const Subject& subject, const std::string& id) {
  const auto& leases = record_of(state, subject).leases;
  const auto found = std::ranges::find(leases, id, &Lease::id);
  if (found == leases.end()) return std::nullopt;
  Lease lease = *found;
  state.repos[subject.repo].subjects[subject.number].leases.erase(found);
  return lease;
}

}  // namespace

std::string describe(const Lease& lease) {
  const auto work = lease.agent.empty() ? fmt::format("The {} is under way", name_of(lease.kind))
                                        : fmt::format("{} is at work ({})", lease.agent, name_of(lease.kind));
  return fmt::format("{}{}, until {} at the latest.", work, lease.run ? fmt::format(" in run {}", lease.run->id) : "",
                     format_time(lease.expires_at));
}

Claim claim_for(const Pull& pull, const State& state, LeaseKind kind) {
  const auto& record = record_of(state, pull.subject);
  Claim claim{.subject = pull.subject, .kind = kind, .head = pull.head, .seen_review_id = pull.newest_review_id};
  for (const auto& receipt : pull.receipts) claim.seen_review_id = std::max(*claim.seen_review_id, receipt.review_id);
  if (record.refused_head == pull.head) claim.estimate_usd = record.refused_usd;

  if (kind == LeaseKind::review) {
    if (const auto* request = review_request(pull, state)) claim.review_request = request->id;
    return claim;
  }
  for (const auto& request : rework_requests(pull, state)) {
    const auto predates = [&](const Unfinished& attempt) { return attempt.kind != kind || attempt.at < request.at; };
    if (std::ranges::all_of(record.unfinished, predates)) claim.asked_at = request.at;
  }
  return claim;
}

std::optional<Decision> refusal_as_stale(const State& state, const Claim& claim, Time now) {
  const auto not_shown = [](const std::string& what, Time written) {
    return Decision{.phase = Phase::unknown,
                    .reason = fmt::format("GitHub does not yet show {}.", what),
                    .action = Action::observe_again,
                    .resumes_at = written + replica_lag};
  };
  const auto& record = record_of(state, claim.subject);
  const auto& review = record.posted_review;
  if (review && claim.seen_review_id && *claim.seen_review_id < review->id && now < review->at + replica_lag) {
    return not_shown("the review that was just posted", review->at);
  }
  const auto& commit = record.published;
  if (commit && !claim.head.empty() && commit->parent == claim.head && now < commit->at + replica_lag) {
    return not_shown(short_sha(commit->head) + ", which was just pushed", commit->at);
  }
  return std::nullopt;
}

std::optional<Decision> refusal_of(const State& state, const Claim& claim, const BudgetSettings& budget, Time now) {
  if (auto refusal = refusal_by_lease(state, claim, now)) return refusal;
  if (auto refusal = refusal_as_stale(state, claim, now)) return refusal;
  if (auto refusal = refusal_by_back_off(state, claim, now)) return refusal;
  if (is_writing_lease(claim.kind) && !claim.agent.empty()) {
    if (auto reason = why_not_writing(state, claim.agent, now)) return Decision{Phase::paused, *reason};
  }
  return refusal_by_budget(state, claim, budget, now);
}

ClaimResult claim(State& state, const Claim& claim, const BudgetSettings& budget, Time now) {
  const bool on_pull =
      claim.subject.number != 0 && (claim.kind == LeaseKind::review || claim.kind == LeaseKind::rework);
  if (auto refusal = refusal_of(state, claim, budget, now)) {
    // Remembered so that `decide` says "paused" without working out the estimate again.
    const auto by_budget = refusal_by_budget(state, claim, budget, now);
    if (on_pull && by_budget && by_budget->reason == refusal->reason) {
      auto& record = state.repos[claim.subject.repo].subjects[claim.subject.number];
      if (!record.status) touch(state, claim.subject, now).status = PullStatus{refusal->phase, refusal->reason, now};
      record.refused_usd = claim.estimate_usd;
      record.refused_head = claim.head;
    }
    return {std::nullopt, std::move(*refusal)};
  }

  const double left =
      std::min(left_for_subject(state, claim.subject, budget), budget.per_day - totals_on(state, now).spent_usd);
  const double reserved = claim.free ? 0 : std::min(std::max(claim.limit_usd, claim.estimate_usd), left);
  const Lease lease{claim.id, claim.kind, claim.agent, claim.head, now, now + claim.duration, claim.run, reserved};
  auto& record = touch(state, claim.subject, now);
  std::erase_if(record.leases, [&](const Lease& earlier) { return earlier.expires_at <= now; });
  record.leases.push_back(lease);
  record.refused_usd = 0;
  record.refused_head = {};
  if (!claim.review_request.empty()) record.answered_review_request = claim.review_request;
  if (claim.subject.number != 0) count_as_unfinished(record, claim, now);
  if (on_pull) {
    const auto before = record.status.value_or(PullStatus{});
    record.status = PullStatus{Phase::working, describe(lease), now, before.title, before.url};
  }
  if (!claim.free) charge(state, claim.subject, now, reserved, 1);
  if (is_writing_lease(claim.kind) && breaker_state(state, claim.agent, now) == BreakerState::trial) {
    state.agents[claim.agent].breaker.trial_started_at = now;
  }
  return {lease, {}};
}

const Lease* held_lease(const State& state, const Subject& subject, const std::string& id, Time now) {
  const auto& leases = record_of(state, subject).leases;
  const auto found = std::ranges::find(leases, id, &Lease::id);
  return found != leases.end() && now < found->expires_at ? &*found : nullptr;
}

const Lease* live_lease(const State& state, const Subject& subject, Time now) {
  const auto& leases = record_of(state, subject).leases;
  const auto found = std::ranges::find_if(leases, [&](const Lease& lease) { return now < lease.expires_at; });
  return found == leases.end() ? nullptr : &*found;
}

bool settle(State& state, const Subject& subject, const std::string& id, const Settlement& settlement, Time now) {
  const auto lease = take_out_lease(state, subject, id);
  if (!lease) return false;
  charge(state, subject, lease->taken_at, std::max(0.0, settlement.spent_usd) - lease->reserved_usd, 0);
  auto& record = touch(state, subject, now);
  if (settlement.review_id != 0) record.posted_review = PostedReview{settlement.review_id, now};

  const auto attempt = std::ranges::find_if(record.unfinished, [&](const auto& u) { return is_same_work(u, *lease); });
  if (attempt == record.unfinished.end()) return true;
  if (!settlement.problem) {
    record.unfinished.erase(attempt);
    return true;
  }
  attempt->at = now;
  attempt->problem = text::clip(text::one_line(*settlement.problem), problem_bytes);
  if (settlement.lasting) attempt->count = std::max(attempt->count, unfinished_limit);
  return true;
}

bool free_lease(State& state, const Subject& subject, const std::string& id) {
  return take_out_lease(state, subject, id).has_value();
}

bool reset_budget(State& state, const Subject& subject) {
  const auto repo = state.repos.find(subject.repo);
  if (repo == state.repos.end() || !repo->second.subjects.contains(subject.number)) return false;
  auto& record = repo->second.subjects[subject.number];
  double reserved = 0;
  for (const auto& lease : record.leases) reserved += lease.reserved_usd;
  record.forgiven_usd = std::max(0.0, record.spent_usd - reserved);
  record.attempts = 0;
  record.unfinished.clear();
  return true;
}

}  // namespace cs
