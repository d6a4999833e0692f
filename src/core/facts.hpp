// What happened, added to the state. Each function may be repeated: a fact counts once.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/decide.hpp"

namespace cs {

struct BuildFact {
  std::string id;  // unique for the agent: the head's SHA, or any id given to `record`
  AgentName agent;
  RepoName repo;  // may be empty
  bool passed = false;
  std::string error;       // the failed job's log, or part of it
  std::optional<Time> at;  // when it ended, if known
  bool imported = false;   // old history: scored, but kept from the breaker
};

struct BuildEffect {
  bool counted = false;  // false for a repeat
  std::optional<BreakerEvent> breaker;
};
BuildEffect record_build(State& state, const BuildFact& build, const BreakerSettings& settings, Time now);

// The finished build of an agent's head, where it is not yet counted. Its `error` is left to fill in.
std::optional<BuildFact> new_build(const Pull& pull, const State& state, const Config& config);

// Our own record of authorship: an agent's commit is the head of a pull request.
struct Publication {
  Subject pull;
  AgentName agent;
  Sha head;
  LeaseKind kind = LeaseKind::implement;  // `rework` counts a round
  std::optional<Time> assigned_at;        // of the issue or ticket
  double earlier_usd = 0;                 // what implementing cost; already in the day's spend
  Sha parent;                             // the head that a rework replaced
};
void record_publication(State& state, const Publication& publication, Time now);

// All else that a snapshot shows: the phase, when it became ready, fixed and dismissed blockers,
// and the outcome once it is merged or closed.
void record_pull(State& state, const Pull& pull, const Decision& decision, const Policy& policy, Time now);

}  // namespace cs
