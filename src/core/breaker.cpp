#include "core/breaker.hpp"

#include <algorithm>

#include "core/signature.hpp"
#include "core/text.hpp"
#include "core/window.hpp"

namespace cs {
namespace {

constexpr auto outage_length = std::chrono::minutes(10);
constexpr auto trial_patience = std::chrono::hours(2);  // a trial that gives no build by then is repeated
constexpr std::size_t kept_build_errors = 5;
constexpr std::size_t build_error_bytes = 400;
constexpr std::size_t event_error_bytes = 200;
// With the default of 5, a hard stop takes 5 of the last 20 builds: a rare flake never adds up to one.
constexpr std::size_t builds_per_same_error = 4;

void remember_build_error(Breaker& breaker, const std::string& signature, const std::string& lines) {
  if (lines.empty()) return;
  BuildError error{signature, text::clip(lines, build_error_bytes), 1};
  const auto earlier = std::ranges::find(breaker.errors, signature, &BuildError::signature);
  if (earlier != breaker.errors.end()) {
    error.count += earlier->count;
    breaker.errors.erase(earlier);
  }
  breaker.errors.push_back(std::move(error));
  keep_last(breaker.errors, kept_build_errors);
}

bool awaits_trial_build(const Breaker& breaker, Time now) {
  return breaker.trial_started_at && now < *breaker.trial_started_at + trial_patience;
}

// A build that ends during the pause began before it, so it neither ends nor extends it.
std::optional<BreakerChange> change_after_pass(Breaker& breaker, BreakerState before) {
  if (before == BreakerState::open) return std::nullopt;
  breaker = Breaker{.recent = std::move(breaker.recent)};
  return before == BreakerState::trial ? std::optional(BreakerChange::closed) : std::nullopt;
}

std::optional<BreakerChange> change_after_failure(Breaker& breaker, BreakerState before,
                                                  const BreakerSettings& settings, Time now) {
  ++breaker.failures;
  const auto& signature = breaker.recent.back();
  if (!signature.empty() && std::ranges::count(breaker.recent, signature) >= settings.same_errors) {
    breaker.stopped = true;
    return BreakerChange::stopped;
  }
  if (before == BreakerState::open) return std::nullopt;
  if (before == BreakerState::closed && breaker.failures < settings.failures) return std::nullopt;
  breaker.open_until = now + settings.cooldown;
  breaker.trial_started_at.reset();
  return BreakerChange::opened;
}

}  // namespace

BreakerState breaker_state(const State& state, const AgentName& agent, Time now) {
  const auto& breaker = record_of(state, agent).breaker;
  if (breaker.stopped) return BreakerState::stopped;
  if (!breaker.open_until) return BreakerState::closed;
  return now < *breaker.open_until ? BreakerState::open : BreakerState::trial;
}

std::optional<std::string> why_unavailable(const State& state, const AgentName& agent, Time now) {
  const auto& outage = record_of(state, agent).outage;
  if (!outage || outage->until <= now) return std::nullopt;
  return fmt::format("{} is unavailable until {} ({}).", agent, format_time(outage->until), outage->reason);
}

std::optional<std::string> why_not_writing(const State& state, const AgentName& agent, Time now) {
  const auto& breaker = record_of(state, agent).breaker;
  if (breaker.stopped) {
    return fmt::format(
        "{0} is stopped, as its builds keep failing with the same error. Fix the cause, then run "
        "`countersign reset --agent {0}`.",
        agent);
  }
  if (breaker.open_until && now < *breaker.open_until) {
    return fmt::format("{} is paused until {} after {}; then it gets one trial.", agent,
                       format_time(*breaker.open_until), text::count(breaker.failures, "failed build"));
  }
  if (awaits_trial_build(breaker, now)) {
    return fmt::format("{} is on trial, and writes again once that build passes.", agent);
  }
  return why_unavailable(state, agent, now);
}

std::optional<Time> writes_again_at(const State& state, const AgentName& agent, Time now) {
  const auto& record = record_of(state, agent);
  if (record.breaker.stopped || awaits_trial_build(record.breaker, now)) return std::nullopt;
  return std::max(record.breaker.open_until.value_or(now), record.outage ? record.outage->until : now);
}

void mark_unavailable(State& state, const AgentName& agent, std::string_view reason, Time now) {
  state.agents[agent].outage = Outage{now + outage_length, text::clip(text::one_line(reason), event_error_bytes)};
}

std::optional<BreakerEvent> feed_breaker(State& state, const AgentName& agent, bool passed, std::string_view error,
                                         const BreakerSettings& settings, Time now) {
  const auto before = breaker_state(state, agent, now);
  if (before == BreakerState::stopped) return std::nullopt;

  auto& breaker = state.agents[agent].breaker;
  const auto lines = passed ? "" : error_lines(error);
  breaker.recent.push_back(passed ? "" : error_signature(error));
  keep_last(breaker.recent, builds_per_same_error * settings.same_errors);
  remember_build_error(breaker, breaker.recent.back(), lines);

  const auto change =
      passed ? change_after_pass(breaker, before) : change_after_failure(breaker, before, settings, now);
  if (!change) return std::nullopt;
  state.breaker_history.push_back({now, agent, *change, text::clip(text::one_line(lines), event_error_bytes)});
  return state.breaker_history.back();
}

bool reset_breaker(State& state, const AgentName& agent, Time now) {
  const bool tripped = breaker_state(state, agent, now) != BreakerState::closed;
  if (!tripped && record_of(state, agent).breaker.failures == 0 && !why_unavailable(state, agent, now)) return false;
  auto& record = state.agents[agent];
  record.breaker = {};
  record.outage.reset();
  if (tripped) state.breaker_history.push_back({now, agent, BreakerChange::reset, ""});
  return true;
}

}  // namespace cs
