// The transitions of guarded delivery that need the worktree, GitHub or the board.
// `run` and the `delivery` commands both go through these. In a dry run none changes anything.
#pragma once

#include "steps/tickets/ledger.hpp"
#include "steps/tickets/workshop.hpp"

namespace cs::steps::runner {

struct Desk {
  Session& session;
  Workshop& shop;
  Job& job;
  Ledger& ledger;

  tickets::Revision revision() const { return {shop.head(), job.contract()}; }
  // A transition that only the ticket's owner may make.
  tickets::Delivery as_owner(const std::string& note, const std::function<void(tickets::Delivery&)>& change) const;

  // Makes the worktree of the delivery's current branch, in place of that of an earlier pull request.
  void set_up(const tickets::Delivery& delivery) const;
  // Pushes the commit that passed QA, and opens its pull request.
  tickets::Delivery submit() const;
  // Reads the review, CI and the merge from GitHub. It also finds a pull request that a killed run opened.
  tickets::Delivery sync() const;
  // Puts the ticket in the status that the delivery calls for; a closed one is cleaned up and archived.
  void mirror(const tickets::Delivery& delivery) const;
};

}  // namespace cs::steps::runner
