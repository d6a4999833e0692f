// What claiming any kind of work has in common, and how the later jobs find the claim again.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/leases.hpp"
#include "core/work_order.hpp"
#include "core/work_prompt.hpp"
#include "steps/session.hpp"
#include "steps/writing/exchange.hpp"

namespace cs::steps {

struct Writers {
  std::vector<AgentName> able;
  std::string missing;  // what to set up for the others
};
// The agents that a work job could run, and whose work beside `authors` would get an independent review.
Writers find_writers(Session& session, const std::vector<AgentName>& authors);

// Fills in the id, the run, the duration and a writer's dollars.
Claim job_claim(Session& session, Claim claim);

// Fetches the default branch's tip for its instructions. The caller adds the task and its history.
WritingContext project_context(Session& session, const RepoName& repo);

// Writes the brief and, where the work job's token could not read the repository, its source.
WorkOrder issue_order(Session& session, const Subject& subject, const Lease& lease,
                      const std::vector<AgentName>& agents, const Brief& brief);

struct HeldOrder {
  Subject subject;
  Lease lease;
};
// Nothing once the lease is settled, freed or expired. Error(invalid) for what cannot be a lease's id.
std::optional<HeldOrder> find_order(Session& session, std::string_view lease);

}  // namespace cs::steps
