#include "steps/publish.hpp"

#include <algorithm>
#include <filesystem>

#include "agents/reach.hpp"
#include "core/text.hpp"
#include "github/repository.hpp"
#include "steps/writing/publish_parts.hpp"
#include "sys/secrets.hpp"

namespace cs::steps {
namespace {

// The figure comes from beside the agent. It can make no work free, and can use up no more than one
// pull request's budget; the budgets in attempts do not depend on it.
double believable_cost(const WorkResult& result, const Lease& lease, const Config& config) {
  const auto* writer = config.find_agent(lease.agent);
  const double least = writer && !result.edits.empty() ? agents::estimate_cost(*writer, 0, 1) : 0;
  return std::clamp(result.cost_usd, std::min(least, lease.reserved_usd),
                    std::max(config.budget.per_pr, lease.reserved_usd));
}

WorkResult received_result(const Lease& lease, const Config& config) {
  // With no result the cost is unknown, so all that was reserved stays spent.
  WorkResult failed{lease.id, WorkOutcome::failed, "The work job left no result; its log says why.",
                    lease.reserved_usd};
  try {
    const auto text = read_work_file(lease.id, WorkFile::result);
    if (!text) return failed;
    auto result = decode_result(*text);
    if (result.lease != lease.id) fail(ErrorKind::conflict, "The work job's result is for another lease.");
    result.cost_usd = believable_cost(result, lease, config);
    result.detail = sys::redact(result.detail);
    return result;
  } catch (const Error& error) {
    failed.detail = sys::redact(error.what());
    return failed;
  }
}

// A push starts the next step by itself. Anything else would wait for the daily run, and this job
// cannot claim again, as a reusable workflow cannot call itself.
void start_next_step(Session& session, const HeldOrder& order) {
  const bool issue = order.lease.kind == LeaseKind::implement;
  github::dispatch(session.github(), session.home(), issue ? "route-issue" : "cross-review",
                   json::object({{"repo", order.subject.repo}, {issue ? "issue" : "pr", order.subject.number}}));
}

}  // namespace

PublishReport publish(Session& session, const std::string& lease) {
  const auto order = find_order(session, lease);
  if (!order)
    return {.text = fmt::format("The lease {} has ended: it was settled, or it expired. Nothing is published.", lease)};
  // A later attempt of the same run may finish what an earlier one began, since that spends nothing.
  const auto run_id = [](const std::optional<RunId>& run) { return run ? run->id : 0; };
  if (run_id(order->lease.run) != run_id(session.run())) {
    fail(ErrorKind::conflict, "The lease {} belongs to another run, and only that one may publish under it.", lease);
  }

  if (!session.run() && std::filesystem::exists(work_file(order->lease.id, WorkFile::brief))) {
    fail(ErrorKind::conflict, "There is nothing to publish yet. Run `countersign work {}` first.", order->lease.id);
  }

  const auto result = received_result(order->lease, session.config());
  const bool review = order->lease.kind == LeaseKind::review;
  auto report = review ? publish_review(session, *order, result) : publish_change(session, *order, result);
  report.text = fmt::format("{}: {}", order->subject, report.text);
  if (session.dry_run()) return report;
  std::filesystem::remove(work_file(order->lease.id, WorkFile::result));
  if (session.run() && (review || report.outcome != WorkOutcome::published)) start_next_step(session, *order);
  return report;
}

}  // namespace cs::steps
