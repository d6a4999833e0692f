// From what GitHub shows to what the state remembers.
#pragma once

#include <functional>
#include <span>

#include "steps/session.hpp"

namespace cs::steps {

// Records the builds, phases and outcomes of these pull requests, frees their leases whose run has
// ended, and queues the notices that follow. That is one update, or none if nothing is new. Phases
// are those that `decide` gives once the facts are in; passing ones, which have an action, are not stored.
// `also` runs first in the same update, so that settling a lease costs no push of its own.
void record_facts(Session& session, std::span<const Pull> pulls, const std::function<void(State&)>& also = {});

// Frees the leases whose Actions run has ended, on every issue and pull request.
void free_ended_leases(Session& session);

}  // namespace cs::steps
