// The centre: where a pull request stands, and the one thing to do next.
#pragma once

#include <string>

#include "core/config.hpp"
#include "core/pull.hpp"
#include "core/state.hpp"

namespace cs {

enum class Phase {
  done,
  ignored,
  unknown,
  working,
  needs_person,
  paused,
  review,
  waiting,
  rework,
  approved,
  blocked,
  merge
};
constexpr auto names(Phase) {
  return std::to_array<std::string_view>({"done", "ignored", "unknown", "working", "needs-person", "paused", "review",
                                          "waiting", "rework", "approved", "blocked", "merge"});
}

enum class Action {
  none,
  observe_again,
  review,
  record_dismissals,  // post a new receipt for the same head; no model call
  rework,
  merge,
};
constexpr auto names(Action) {
  return std::to_array<std::string_view>({"none", "observe-again", "review", "record-dismissals", "rework", "merge"});
}

struct Decision {
  Phase phase = Phase::unknown;
  std::string reason;  // for a person: why, and what to do next
  Action action = Action::none;
};

// The configuration, with what the edges derived from it and from the default branch.
struct Policy {
  const Config& config;
  std::string review_hash;  // a receipt under another hash is void
  bool can_write = false;   // the token's pushes start CI, so agents may write unattended
};

Decision decide(const Pull& pull, const State& state, const Policy& policy, Time now);

// The newest complete receipt for this head, base branch and policy.
const Receipt* current_receipt(const Pull& pull, const Policy& policy);

// Writers' dismissals of findings on this pull request.
std::vector<Dismissal> dismissals_of(const Pull& pull);

// The agents that wrote this pull request: our own record, else its branch name or label.
std::vector<AgentName> authors_of(const Pull& pull, const State& state, const Config& config);

}  // namespace cs
