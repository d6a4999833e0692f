// Whether an agent may be given work: its circuit breaker, and its provider's outages.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/settings/limits.hpp"
#include "core/state.hpp"

namespace cs {

enum class BreakerState { closed, open, trial, stopped };
constexpr auto names(BreakerState) { return std::to_array<std::string_view>({"closed", "open", "trial", "stopped"}); }

BreakerState breaker_state(const State& state, const AgentName& agent, Time now);

// Each gives the reason, or nothing where the agent may work. One on trial may write once; the
// failures to show it are in record_of(state, agent).breaker.errors.
std::optional<std::string> why_unavailable(const State& state, const AgentName& agent, Time now);
std::optional<std::string> why_not_writing(const State& state, const AgentName& agent, Time now);

// When its cooldown and its outage are both over. Nothing where it waits for a build or a person.
std::optional<Time> writes_again_at(const State& state, const AgentName& agent, Time now);

// After an outage, an exhausted quota or a bad key. It lasts ten minutes and never touches the score.
void mark_unavailable(State& state, const AgentName& agent, std::string_view reason, Time now);

// For record_build. Gives the change, which is also added to the history.
std::optional<BreakerEvent> feed_breaker(State& state, const AgentName& agent, bool passed, std::string_view error,
                                         const BreakerSettings& settings, Time now);

// Closes the breaker, and forgets its errors and any outage. False where there was nothing to clear.
bool reset_breaker(State& state, const AgentName& agent, Time now);

}  // namespace cs
