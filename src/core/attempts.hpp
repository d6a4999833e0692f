// The life of one attempt at writing, in the state: who gets it, its claim, and what its end counts as.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/config.hpp"
#include "core/leases.hpp"

namespace cs {

inline constexpr std::size_t kept_detail_bytes = 1500;

// Highest score first; ties keep their order.
std::vector<AgentName> by_score(std::vector<AgentName> agents, const State& state);

struct WriterChoice {
  AgentName agent;                 // empty where none may write now
  std::string passed_over;         // why not those before it
  std::optional<Time> resumes_at;  // where none may: when the first will
};
// The first whose breaker and provider let it write.
WriterChoice first_free_writer(const std::vector<AgentName>& in_order, const State& state, Time now);

// Takes the lease and notes the attempt; of `attempt`, only `asked` and `requests` are read.
ClaimResult start_attempt(State& state, const Claim& wanted, WorkAttempt attempt, const BudgetSettings& budget,
                          Time now);

WorkAttempt* find_attempt(WorkRecord& work, const std::string& lease);

// The build errors that a writer should know of: its own when it is on trial, and those of the
// agent that it takes over from.
std::vector<std::string> failures_to_show(const State& state, const AgentName& writer, const AgentName& first_choice,
                                          Time now);

struct AttemptEnd {
  WorkOutcome outcome = WorkOutcome::failed;
  std::string detail;
  double spent_usd = 0;
};
// Settles the lease. An outage makes the agent unavailable, and a rework
// that fails uses up a round, or leaves a question where another try cannot help.
void end_attempt(State& state, const Subject& subject, const Lease& lease, const AttemptEnd& end, int round_cap,
                 Time now);

// Counts the round of a rework whose job died between its push and its record of it.
void adopt_pushed_rework(State& state, const Pull& pull, Time now);

// "claude changed nothing: ..."
std::string describe_end(const WorkAttempt& attempt);

}  // namespace cs
