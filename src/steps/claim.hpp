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
  std::string reason;              // for a person: what was started, or why nothing was
  std::optional<Time> resumes_at;  // where nothing was, and time alone will change that
};

// For Action::rework. Decides again on the state that it writes to, so a repeat claims nothing.
Claimed claim_rework(Session& session, const Pull& pull);

// For Action::review, where the plan needs a CLI.
Claimed claim_review(Session& session, const Pull& pull, const ReviewRequest& request, const ReviewPlan& plan);

// Observes the pull request afresh, and claims whichever of those two is due.
Claimed claim_pull(Session& session, const Subject& subject);

// Observes the issue afresh; one with no routing label from a writer gives a reason.
Claimed route_issue(Session& session, const Subject& issue);

// For `reconcile`: the open issues with a routing label that still lack their pull request.
std::vector<Subject> waiting_issues(Session& session);

json::Value orders_to_json(const std::vector<WorkOrder>& orders);

// Call once, last, with every order of this run, also after an error. Where there is any, it sets the
// step outputs `work`, a JSON array, and `matrix`, the same with each order as a string.
void hand_over(const std::vector<WorkOrder>& orders);

}  // namespace cs::steps
