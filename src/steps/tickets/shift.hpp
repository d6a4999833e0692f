// What the two flows of `run` share: the agents, the worktree, and having the developer write.
#pragma once

#include <functional>

#include "core/leases.hpp"
#include "core/work_prompt.hpp"
#include "steps/tickets/run.hpp"
#include "steps/tickets/workshop.hpp"

namespace cs::steps::runner {

struct Crew {
  AgentConfig dev;
  AgentConfig reviewer;
  // The runtime and the model that each comes down to, whether a tier or an id named it.
  std::string dev_identity;
  std::string reviewer_identity;
};

// Throws Error(invalid) for a runtime that is not a configured agent.
Crew crew_of(const tickets::Roles& roles, const Config& config, const RunOptions& options, Seconds timeout);
// Error(invalid) where either cannot be started here. The reviewer's CLI is preferred to HTTP.
void make_ready(Crew& crew);

struct Errand {
  Claim claim;  // its subject and kind
  std::optional<Feedback> feedback;
  std::vector<std::string> requests;                      // the writers' requests that it answers
  std::function<void()> before_start;                     // once the lease is held
  std::function<void(const std::string& mark)> on_start;  // of each child
  std::function<void()> publish;                          // after the commit, while the lease is held
};

struct Shift {
  Session& session;
  Workshop& shop;
  RunReport& report;
  const RunOptions& options;
  Crew crew;
  Seconds timeout;

  Job& job() const { return report.job; }

  // Each gives an Outcome where the run cannot go on.
  std::optional<Outcome> write(Errand errand) const;  // claims, develops, tests and commits
  std::optional<Outcome> test(bool again = false) const;

  Errand first_errand() const;
  void show_stage(std::string_view stage) const;
  void show_pull(const github::BranchPull& pull) const;
  // Our record that the developer wrote this head, which the independence of a review rests on.
  void record_authorship(const Sha& parent = {}) const;
};

Outcome run_cross_review(const Shift& shift);
Outcome run_guarded(const Shift& shift, const Checkout& checkout);

}  // namespace cs::steps::runner
