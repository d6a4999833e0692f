#include <algorithm>

#include "core/markdown.hpp"
#include "core/routing.hpp"
#include "core/text.hpp"
#include "github/comments.hpp"
#include "github/issues.hpp"
#include "github/opening.hpp"
#include "steps/claim.hpp"
#include "steps/record_facts.hpp"
#include "steps/writing/open_pull.hpp"
#include "steps/writing/orders.hpp"
#include "store/state_store.hpp"
#include "sys/clock.hpp"
#include "sys/console.hpp"
#include "sys/parallel.hpp"

namespace cs::steps {
namespace {

// A template can label every stranger's issue, and each costs a request to rule out.
constexpr std::size_t issues_in_one_pass = 100;

std::map<AgentName, BranchFacts> observe_branches(Session& session, const Subject& issue, Time labelled_at) {
  const auto& agents = session.config().agents;
  std::map<std::string, Sha> refs;
  std::vector<std::vector<github::BranchPull>> pulls(agents.size());
  std::vector<std::function<void()>> reads{[&] { refs = git::list_refs(session.remote(issue.repo)); }};
  for (std::size_t i = 0; i < agents.size(); ++i) {
    reads.emplace_back([&, i] {
      pulls[i] = github::pulls_from_branch(session.github(), issue.repo, branch_for(issue.number, agents[i].name));
    });
  }
  sys::together(reads);

  std::map<AgentName, BranchFacts> branches;
  for (std::size_t i = 0; i < agents.size(); ++i) {
    auto& facts = branches[agents[i].name];
    const auto tip = refs.find("refs/heads/" + branch_for(issue.number, agents[i].name));
    if (tip != refs.end()) facts.tip = tip->second;
    for (const auto& pull : pulls[i]) {
      const bool open = pull.state == PullState::open;
      if (open || (facts.pull == 0 && pull.created_at > labelled_at)) facts = {facts.tip, pull.number, open};
    }
  }
  return branches;
}

std::optional<std::string> why_not_routable(Session& session, const RoutingRequest& request, const Writers& writers) {
  if (!session.github().pushes_start_ci()) {
    return "Agents write only with a GitHub App or a PAT, since a push by GITHUB_TOKEN leaves CI waiting. Add the "
           "secret COUNTERSIGN_TOKEN.";
  }
  if (!request.agent.empty()) {
    const auto* agent = session.config().find_agent(request.agent);
    if (!agent || !agent->runtime) {
      return fmt::format(
          "There is no agent '{0}' that can write. Correct the label, or give [agents.{0}] a runtime in {1}.",
          request.agent, config_path);
    }
    if (std::ranges::count(writers.able, request.agent) == 0) return writers.missing;
  }
  if (writers.able.empty()) return writers.missing;
  if (request.task.dual && writers.able.size() < 2)
    return "dual-review takes two agents that can write. " + writers.missing;
  return std::nullopt;
}

// One comment, which is made only where the issue is stuck, and from then on kept up to date.
Claimed tell_issue(Session& session, const Subject& issue, Claimed claimed, bool stuck) {
  try {
    auto& client = session.github();
    const bool changed = stuck || (!claimed.orders.empty() && github::find_comment(client, issue, "writing"));
    if (changed && !session.dry_run()) github::put_comment(client, issue, "writing", markdown::prose(claimed.reason));
  } catch (const Error& error) {
    sys::progress("{}", error.what());  // the orders must still be handed over
  }
  claimed.reason = fmt::format("{}: {}", issue, claimed.reason);
  return claimed;
}

}  // namespace

Claimed route_issue(Session& session, const Subject& subject) {
  const auto& config = session.config();
  const auto issue = github::observe_issue(session.github(), subject, config.github);
  if (!issue.open) return {{}, fmt::format("{} is closed.", subject)};
  const auto request = routing_request(issue, config);
  if (!request) {
    return {{},
            fmt::format("{} has no label agent, agent:NAME or dual-review from someone with write access.", subject)};
  }
  const auto writers = find_writers(session, {});
  if (const auto reason = why_not_routable(session, *request, writers))
    return tell_issue(session, subject, {{}, *reason}, true);
  const auto text = text_as_of(issue, request->task.labelled_at);
  if (!text) {
    const auto* reason =
        "It was edited after it was labelled, and the earlier text is gone. Read it, then take the label off and put "
        "it on again.";
    return tell_issue(session, subject, {{}, reason}, true);
  }

  // Leases first: a job that is found to have ended can no longer push behind the look at the branches.
  free_ended_leases(session);
  RoutingInput input{
      .claim = job_claim(session,
                         {.subject = subject, .kind = LeaseKind::implement, .head = session.default_tip(subject.repo)}),
      .request = *request,
      .writers = writers.able};
  WritingContext context;
  sys::together({[&] { input.branches = observe_branches(session, subject, request->task.labelled_at); },
                 [&] { context = project_context(session, subject.repo); }});
  Routed routed;
  session.store().update(fmt::format("Route {}", subject),
                         [&](State& state) { routed = route(state, input, config, sys::now()); });

  Claimed claimed{{}, routed.reason, routed.resumes_at};
  if (session.dry_run()) return tell_issue(session, subject, claimed, routed.stuck);
  for (const auto& attempt : routed.pushed) {
    const int number = open_issue_pull(session, issue, attempt, std::nullopt);
    claimed.reason += fmt::format("{}{} had pushed its change, which is now #{}.", claimed.reason.empty() ? "" : " ",
                                  attempt.agent, number);
  }
  context.reference = fmt::format("issue #{}", subject.number);
  context.title = text->title;
  context.body = text->body;
  const auto attempts = record_of(session.store().read(), subject).work.attempts;
  for (const auto& [lease, failures] : routed.started) {
    context.recent_failures = failures;
    context.attempts.clear();
    for (const auto& attempt : attempts) {
      // The two of a pair work blind to each other.
      const bool rivals = request->task.dual && attempt.agent != lease.agent;
      if (attempt.lease != lease.id && !rivals) context.attempts.push_back(attempt);
    }
    claimed.orders.push_back(
        issue_order(session, subject, lease, {lease.agent},
                    {{lease.head}, implement_prompt(context), request->task.model_for(lease.agent)}));
  }
  return tell_issue(session, subject, std::move(claimed), routed.stuck);
}

std::vector<Subject> waiting_issues(Session& session) {
  if (!session.github().pushes_start_ci()) return {};
  const auto listed = github::open_issues_with(session.github(), session.served(), routing_labels(session.config()));
  const auto state = session.store().read();
  std::vector<Subject> labelled;
  std::vector<Subject> waiting;
  for (const auto& issue : listed) {
    labelled.push_back(issue.subject);
    const auto& record = record_of(state, issue.subject);
    if (!is_settled(record) || issue.updated_at >= record.touched_at) waiting.push_back(issue.subject);
  }
  session.store().update("Drop the questions on closed issues",
                         [&](State& latest) { drop_moot_questions(latest, labelled); });

  std::stable_partition(waiting.begin(), waiting.end(), [&](const Subject& issue) {
    const auto& record = record_of(state, issue);
    return record.work.task && !is_settled(record);
  });
  waiting.resize(std::min(waiting.size(), issues_in_one_pass));
  return waiting;
}

}  // namespace cs::steps
