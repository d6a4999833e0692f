// Takes the lease for work that runs in a job of its own. Nothing here calls a model.
#pragma once

#include <string>
#include <vector>

#include "codec/json.hpp"
#include "core/pull.hpp"
#include "core/work_order.hpp"
#include "steps/review_change.hpp"
#include "steps/session.hpp"

namespace cs::steps {

struct Claimed {
  std::vector<WorkOrder> orders;
  std::string reason;  // for a person: what was started, or why nothing was
};

// For Action::rework. Decides again on the state that it writes to, so a repeat claims nothing.
Claimed claim_rework(Session& session, const Pull& pull);

// For Action::review, where the plan needs a CLI.
Claimed claim_review(Session& session, const Pull& pull, const ReviewRequest& request, const ReviewPlan& plan);

// Observes the issue afresh; one with no routing label from a writer gives a reason.
Claimed route_issue(Session& session, const Subject& issue);

// For `reconcile`: the open issues with a routing label that still lack their pull request.
Claimed route_waiting_issues(Session& session, const std::vector<RepoName>& repos);

json::Value orders_to_json(const std::vector<WorkOrder>& orders);

// Call once, last, with every order of this run, also after an error: sets the step output `work`
// to a JSON array, or leaves it unset where there is none.
void hand_over(const std::vector<WorkOrder>& orders);

}  // namespace cs::steps
