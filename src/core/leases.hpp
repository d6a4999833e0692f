// Claim, then spend. Call these inside StateStore::update, so that a claim is a compare-and-swap.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/decide.hpp"

namespace cs {

struct Claim {
  std::string id;   // random; it becomes the lease's
  Subject subject;  // number 0 for work with no issue or pull request: only the day's budget applies
  LeaseKind kind = LeaseKind::review;
  AgentName agent;  // the writer; two agents may implement one issue at once
  Sha head;
  std::optional<RunId> run;
  Seconds duration = std::chrono::hours(1);
  double estimate_usd = 0;  // refused where less than this is left
  double limit_usd = 0;     // reserved, as far as the budgets reach
  bool free = false;        // calls no model, so the budgets neither stop nor count it

  // A person who asks after the last attempt need not wait out its back-off.
  std::optional<Time> asked_at;
  std::string review_request;                  // the id of the /review that this answers
  std::optional<std::int64_t> seen_review_id;  // the newest review in the snapshot, or 0
};

// A claim on the pull request's head. The caller adds the id, run, agent and dollars.
Claim claim_for(const Pull& pull, const State& state, LeaseKind kind);

// Where the snapshot behind a claim is older than what the state knows: look again.
std::optional<Decision> refusal_as_stale(const State& state, const Claim& claim, Time now);

// Why work may not start now. The phase is working, unknown, waiting, needs_person or paused.
std::optional<Decision> refusal_of(const State& state, const Claim& claim, const BudgetSettings& budget, Time now);

struct ClaimResult {
  std::optional<Lease> lease;  // spend at most its reserved_usd
  Decision refusal;            // where there is no lease
};
// Counts the attempt and charges the reservation, so that a crash cannot make either free.
// A writer's lease is also the one trial of a breaker that has cooled down.
ClaimResult claim(State& state, const Claim& claim, const BudgetSettings& budget, Time now);

// Nothing once it has expired, or was settled or freed. Publish only while it is held.
const Lease* held_lease(const State& state, const Subject& subject, const std::string& id, Time now);
const Lease* live_lease(const State& state, const Subject& subject, Time now);
std::string describe(const Lease& lease);

struct Settlement {
  double spent_usd = 0;
  // Why there is no result, as for an incomplete or unposted review. The next attempt on this
  // head backs off, and the fourth in a row ends with a person.
  std::optional<std::string> problem;
  bool lasting = false;        // another attempt would meet the same problem, so this one ends with a person
  std::int64_t review_id = 0;  // of the review that was posted, if any
};
// Ends the lease and replaces its reservation by what was spent. False where it is gone.
bool settle(State& state, const Subject& subject, const std::string& id, const Settlement& settlement, Time now);

// Ends a lease whose holder died. What it spent is unknown, so its reservation stays spent.
bool free_lease(State& state, const Subject& subject, const std::string& id);

// Gives a pull request or issue a fresh budget and fresh attempts. False where it has no record.
bool reset_budget(State& state, const Subject& subject);

}  // namespace cs
