#include "steps/claim.hpp"

#include <algorithm>

#include "core/attempts.hpp"
#include "core/rework.hpp"
#include "core/text.hpp"
#include "github/issues.hpp"
#include "steps/feedback.hpp"
#include "steps/observe.hpp"
#include "steps/record_facts.hpp"
#include "steps/review_pull.hpp"
#include "steps/writing/orders.hpp"
#include "store/state_store.hpp"
#include "sys/clock.hpp"
#include "sys/parallel.hpp"

namespace cs::steps {
namespace {

// Never a linked issue's current text: a stranger may have written or edited that.
WritingContext rework_context(Session& session, const Pull& pull, const State& state) {
  auto context = project_context(session, pull.subject.repo);
  context.reference = "the task below";
  context.title = pull.title;
  context.body = pull.body;
  context.attempts = record_of(state, pull.subject).work.attempts;
  const auto origin = origin_of(pull, state);
  if (!origin) return context;
  try {
    const auto issue =
        github::observe_issue(session.github(), {pull.subject.repo, origin->issue}, session.config().github);
    if (const auto text = text_as_of(issue, origin->task->labelled_at)) {
      context.reference = fmt::format("issue #{}", origin->issue);
      context.title = text->title;
      context.body = text->body;
    }
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::invalid) throw;  // a deleted issue leaves the pull request's own text
  }
  return context;
}

// Its authors first, the original one before any that took over.
std::vector<AgentName> reworkers_in_order(const std::vector<AgentName>& able, const std::vector<AgentName>& authors,
                                          const State& state) {
  auto order = by_score(able, state);
  std::ranges::stable_sort(order, {}, [&](const AgentName& agent) { return std::ranges::find(authors, agent); });
  return order;
}

}  // namespace

Claimed claim_rework(Session& session, const Pull& pull) {
  const auto& config = session.config();
  const auto policy = session.policy(pull.subject.repo);
  const auto seen = session.store().read();
  if (const auto due = decide(pull, seen, policy, sys::now()); due.action != Action::rework) return {{}, due.reason};
  if (pull.head_ref == session.default_branch(pull.subject.repo)) {
    return {{}, fmt::format("It comes from {}, which agents never push to. Push a fix yourself.", pull.head_ref)};
  }
  const auto authors = authors_of(pull, seen, config);
  const auto writers = find_writers(session, authors);
  if (writers.able.empty()) return {{}, writers.missing};

  // Read before the claim, so that a failed request strands no lease.
  WritingContext context;
  Feedback feedback;
  sys::together(
      {[&] { context = rework_context(session, pull, seen); }, [&] { feedback = gather_feedback(session, pull); }});
  WorkAttempt attempt{.asked = feedback_digest(feedback)};
  for (const auto& request : rework_requests(pull, seen)) attempt.requests.push_back(request.id);

  auto wanted = job_claim(session, claim_for(pull, seen, LeaseKind::rework));
  std::optional<Lease> lease;
  std::string reason;
  std::optional<Time> resumes_at;
  session.store().update(fmt::format("Claim the rework of {}", pull.subject), [&](State& state) {
    lease.reset();
    const auto now = sys::now();
    const auto due = decide(pull, state, policy, now);
    reason = due.reason;
    if (due.action != Action::rework) return;
    const auto order = reworkers_in_order(writers.able, authors, state);
    const auto choice = first_free_writer(order, state, now);
    if (!choice.passed_over.empty()) reason += " " + choice.passed_over;
    resumes_at = choice.resumes_at;
    if (choice.agent.empty()) return;

    wanted.agent = choice.agent;
    context.recent_failures = failures_to_show(state, choice.agent, order.front(), now);
    const auto claimed = start_attempt(state, wanted, attempt, config.budget, now);
    lease = claimed.lease;
    reason = lease ? fmt::format("{} {} reworks it.", reason, choice.agent) : claimed.refusal.reason;
  });
  if (!lease || session.dry_run()) return {{}, reason, resumes_at};
  const auto origin = origin_of(pull, seen);
  const Brief brief{{pull.head}, rework_prompt(context, feedback), origin ? origin->task->model_for(lease->agent) : ""};
  return {{issue_order(session, pull.subject, *lease, {lease->agent}, brief)}, reason};
}

Claimed claim_review(Session& session, const Pull& pull, const ReviewRequest& request, const ReviewPlan& plan) {
  auto wanted = job_claim(session, claim_for(pull, session.store().read(), LeaseKind::review));
  wanted.estimate_usd = plan.estimated_usd;
  wanted.limit_usd = plan.max_cost;
  ClaimResult claimed;
  session.store().update(fmt::format("Claim the review of {}", pull.subject),
                         [&](State& state) { claimed = claim(state, wanted, session.config().budget, sys::now()); });
  if (!claimed.lease) return {{}, claimed.refusal.reason};
  const auto reason =
      fmt::format("A reviewer works through its CLI, so {} is reviewed in a job of its own.", short_sha(pull.head));
  if (session.dry_run()) return {{}, reason};

  Brief brief{.commits = {request.head, request.merge_base, request.trusted}, .review = request};
  std::ranges::copy_if(commits_for_carrying(request.earlier), std::back_inserter(brief.commits),
                       [&](const Sha& commit) { return request.objects.has(commit); });
  std::vector<AgentName> reviewers;
  for (const auto& run : plan.outline.reviewers) reviewers.push_back(run.agent);
  return {{issue_order(session, pull.subject, *claimed.lease, reviewers, brief)}, reason};
}

Claimed claim_pull(Session& session, const Subject& subject) {
  const auto pull = observe(session, subject);
  record_facts(session, {&pull, 1});
  if (decide_now(session, pull).action != Action::review) return claim_rework(session, pull);
  const auto request = review_request_for(session, pull);
  const auto plan = plan_review(session.config(), request);
  if (plan.refusal) return {{}, *plan.refusal};
  if (plan.needs_cli) return claim_review(session, pull, request, plan);
  return {{}, fmt::format("Its review comes first: run `countersign review --pr {}`.", subject.number)};
}

}  // namespace cs::steps
