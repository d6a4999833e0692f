#include "core/decide.hpp"

#include <algorithm>

#include "core/attempts.hpp"
#include "core/breaker.hpp"
#include "core/leases.hpp"
#include "core/rework.hpp"
#include "core/text.hpp"

namespace cs {
namespace rules {
namespace {

struct Case {
  const Pull& pull;
  const State& state;
  const Policy& policy;
  Time now;
  const Receipt* receipt;  // the current one, if any
  bool review_asked;
  std::vector<ReworkRequest> requests;  // those that call for a round
};

using Outcome = std::optional<Decision>;

template <class... Args>
Decision rest(Phase phase, fmt::format_string<Args...> reason, Args&&... args) {
  return {phase, fmt::format(reason, std::forward<Args>(args)...)};
}

template <class... Args>
Decision ask(Cause cause, fmt::format_string<Args...> reason, Args&&... args) {
  return {Phase::needs_person, fmt::format(reason, std::forward<Args>(args)...), Action::none, cause};
}

std::string first_few(std::vector<std::string> items) {
  constexpr std::size_t shown = 3;
  const auto more = items.size() > shown ? fmt::format(" and {} more", items.size() - shown) : "";
  items.resize(std::min(items.size(), shown));
  for (auto& item : items) item = text::clip(text::one_line(item), 60);
  return text::join(items, ", ") + more;
}

std::string checks_with(const Pull& pull, CheckResult result) {
  std::vector<std::string> checks;
  for (const auto& check : pull.checks) {
    if (check.result == result) checks.push_back(check.name);
  }
  return first_few(checks);
}

std::string blocking_ids(const Review& review) {
  std::vector<std::string> ids;
  for (const auto& finding : review.findings) {
    if (blocks(finding)) ids.push_back(finding.id);
  }
  return first_few(ids);
}

// Commands lie in one list, oldest first, and a missing one is older than any.
bool is_later(const Command* command, const Command* other) {
  return command != nullptr && (other == nullptr || command > other);
}

bool agents_can_push(const Pull& pull, const Policy& policy) { return policy.can_write && !pull.fork; }

std::vector<ReworkRequest> requests_for_a_round(const Pull& pull, const State& state, const Policy& policy) {
  auto requests = rework_requests(pull, state);
  const bool persons_branch = !opened_by_agent(pull, state, policy.config);
  std::erase_if(requests, [&](const ReworkRequest& request) {
    if (agents_can_push(pull, policy)) return persons_branch && !request.commanded;
    // No agent can answer it, so a person's next push does.
    const auto last_seen = std::find_if(pull.receipts.rbegin(), pull.receipts.rend(),
                                        [&](const Receipt& receipt) { return receipt.posted_at <= request.at; });
    return !request.commanded || (last_seen != pull.receipts.rend() && last_seen->review.head != pull.head);
  });
  return requests;
}

Decision start(const Case& c, LeaseKind kind, Decision go) {
  return refusal_of(c.state, claim_for(c.pull, c.state, kind), c.policy.config.budget, c.now).value_or(std::move(go));
}

Outcome finished(const Case& c) {
  if (c.pull.state == PullState::open) return {};
  return Decision{Phase::done, c.pull.state == PullState::merged ? "Merged." : "Closed without merging."};
}

Outcome set_aside(const Case& c) {
  if (c.pull.draft) return rest(Phase::ignored, "It is a draft. Mark it ready for review.");
  const auto* resume = last_command(c.pull, CommandKind::resume);
  if (const auto* hold = last_command(c.pull, CommandKind::hold); is_later(hold, resume)) {
    return rest(Phase::ignored, "Held by {}. Comment /resume to go on.", hold->by);
  }
  if (const auto* reject = last_command(c.pull, CommandKind::reject); is_later(reject, resume)) {
    return rest(Phase::ignored, "{} rejected {}. Push a new commit, or comment /resume.", reject->by,
                short_sha(c.pull.head));
  }
  if (c.receipt != nullptr) return {};
  if (c.pull.fork && last_command(c.pull, CommandKind::review) == nullptr) {
    return rest(Phase::ignored, "It comes from a fork. To have it reviewed, a writer comments /review {}", c.pull.head);
  }
  if (!c.review_asked && text::contains(text::lower(c.pull.head_message), "[skip-review]")) {
    return rest(Phase::ignored,
                "The head commit says [skip-review], so it is neither reviewed nor merged. "
                "Comment /review to review it.");
  }
  return {};
}

Outcome unreadable(const Case& c) {
  if (!c.pull.incomplete) return {};
  return Decision{Phase::unknown,
                  fmt::format("Part of it could not be read ({}). The next pass looks again.", *c.pull.incomplete),
                  Action::observe_again};
}

Outcome under_way(const Case& c) {
  if (const auto* lease = live_lease(c.state, c.pull.subject, c.now)) return Decision{Phase::working, describe(*lease)};
  return refusal_as_stale(c.state, claim_for(c.pull, c.state, LeaseKind::review), c.now);
}

Outcome halted(const Case& c) {
  if (auto reason = lost_to_rival(c.pull, c.state)) return Decision{Phase::blocked, *reason};
  const auto writer = writer_of_head(c.pull, c.state, c.policy.config);
  if (writer && breaker_state(c.state, *writer, c.now) == BreakerState::stopped) {
    return ask(Cause::hard_stop, "{}", why_not_writing(c.state, *writer, c.now).value_or(""));
  }
  if (c.pull.mergeability == Mergeability::conflicting) {
    return ask(Cause::conflict, "It conflicts with {}. Resolve the conflict and push.", c.pull.base_ref);
  }
  return {};
}

bool has_independent_receipt(const Case& c) {
  if (c.receipt == nullptr) return false;
  std::vector<AgentName> reviewers;
  for (const auto& run : c.receipt->review.reviewers) {
    if (!run.failure) reviewers.push_back(run.agent);
  }
  return is_independent(authors_of(c.pull, c.state, c.policy.config), reviewers);
}

Outcome reviewer_unavailable(const Case& c) {
  const auto* request = review_request(c.pull, c.state);
  if (request != nullptr && request->id != record_of(c.state, c.pull.subject).answered_review_request) return {};
  const auto& config = c.policy.config;
  auto reviewers = config.review.reviewers;
  if (reviewers.empty()) {
    for (const auto& agent : config.agents) reviewers.push_back(agent.name);
    reviewers.resize(std::min<std::size_t>(reviewers.size(), 2));
  }
  for (const auto& reviewer : reviewers) {
    if (auto reason = why_unavailable(c.state, reviewer, c.now)) {
      return Decision{.phase = Phase::paused,
                      .reason = *reason + " To try now, comment /review.",
                      .resumes_at = record_of(c.state, reviewer).outage->until};
    }
  }
  return {};
}

Decision start_review(const Case& c, std::string reason) {
  auto decision = start(c, LeaseKind::review, {Phase::review, std::move(reason), Action::review});
  const auto outage = reviewer_unavailable(c);
  if (outage && decision.action == Action::review) return *outage;
  if (outage && decision.resumes_at) decision.resumes_at = std::max(decision.resumes_at, outage->resumes_at);
  return decision;
}

// The rules after this one have a receipt.
Outcome unreviewed(const Case& c) {
  if (c.receipt == nullptr) return start_review(c, fmt::format("{} has no complete review.", short_sha(c.pull.head)));
  if (c.review_asked) return start_review(c, "A writer asked for another review.");
  return {};
}

Outcome self_reviewed(const Case& c) {
  if (has_independent_receipt(c)) return {};
  if (!std::ranges::is_permutation(authors_of(c.pull, c.state, c.policy.config), c.receipt->review.authors)) {
    return start_review(c, "Its reviewer has since turned out to be its author.");
  }
  return ask(Cause::independence, "Only its author reviewed it. Set up a second agent, then comment /review.");
}

Outcome dismissed(const Case& c) {
  const auto& review = c.receipt->review;
  const auto after = with_dismissals(review, dismissals_of(c.pull));
  if (std::ranges::count_if(after.findings, is_open) == std::ranges::count_if(review.findings, is_open)) return {};
  return Decision{Phase::review, "A writer dismissed a finding.", Action::record_dismissals};
}

Outcome disputed(const Case& c) {
  if (c.receipt->review.verdict != Verdict::disputed || !c.requests.empty()) return {};
  return ask(Cause::dispute, "The review leaves {} for you to judge. Comment /dismiss ID with a reason, or /rework.",
             blocking_ids(c.receipt->review));
}

// What is wrong with the head; empty where nothing is.
std::string faults(const Case& c) {
  std::vector<std::string> found;
  if (c.receipt->review.verdict != Verdict::approve) {
    found.push_back(fmt::format("Blockers stand: {}.", blocking_ids(c.receipt->review)));
  }
  if (ci_of(c.pull) == Ci::failed) {
    found.push_back(fmt::format("CI failed: {}.", checks_with(c.pull, CheckResult::failed)));
  }
  if (!c.requests.empty()) found.push_back(fmt::format("{} asked for changes.", c.requests.back().by));
  return text::join(found, " ");
}

// Whether no round will follow is known before CI ends, so a person hears it at once.
Outcome beyond_agents(const Case& c) {
  const auto wrong = faults(c);
  if (wrong.empty()) return {};
  if (c.pull.fork) return ask(Cause::feedback, "{} A fork is never reworked: its author has to push a fix.", wrong);
  if (!c.policy.can_write) {
    return ask(Cause::feedback, "{} Push a fix. Agents rework only where an App or a PAT is set up.", wrong);
  }
  if (!c.requests.empty()) return {};
  if (!opened_by_agent(c.pull, c.state, c.policy.config)) {
    return ask(Cause::feedback, "{} Push a fix, or comment /rework to have an agent do it.", wrong);
  }
  const auto& record = record_of(c.state, c.pull.subject);
  if (record.work.question && record.work.question->head == c.pull.head) {
    return ask(Cause::question, "{}", record.work.question->text);
  }
  if (record.rework_rounds >= round_cap(c.pull, c.state, c.policy.config)) {
    return ask(Cause::rework_cap,
               "{} That is after {}, which is the cap. Will you push a fix, /dismiss a finding, or allow one more "
               "round with /rework?",
               wrong, text::count(record.rework_rounds, "rework round"));
  }
  return {};
}

Outcome awaiting_ci(const Case& c) {
  const auto ci = ci_of(c.pull);
  if (ci == Ci::passed || ci == Ci::failed) return {};
  // Running checks may add to the feedback; others are not worth holding a person's request for.
  if (ci != Ci::pending && !c.requests.empty()) return {};

  std::string what = "No CI check has run on this commit, and one must pass.";
  if (ci == Ci::pending) what = fmt::format("CI has not finished: {}.", checks_with(c.pull, CheckResult::pending));
  if (ci == Ci::awaiting_approval) what = "CI waits for approval. Approve its run on the Actions tab.";
  if (ci == Ci::cancelled) {
    what = fmt::format("CI was cancelled: {}. Run it again.", checks_with(c.pull, CheckResult::cancelled));
  }
  const auto limit = c.policy.config.merge.ci_wait;
  if (c.now < c.receipt->posted_at + limit) return Decision{Phase::waiting, what};
  return ask(Cause::ci, "{} That has lasted over {}: get CI to finish, or merge by hand.", what,
             format_duration(limit));
}

Outcome needs_rework(const Case& c) {
  const auto wrong = faults(c);
  if (wrong.empty()) return {};

  // Any agent may take over, so writing pauses only once each has a reason of its own.
  std::vector<AgentName> writers;
  for (const auto& agent : c.policy.config.agents) {
    if (agent.runtime) writers.push_back(agent.name);
  }
  if (writers.empty()) return ask(Cause::feedback, "{} Push a fix, or give an agent a runtime to write with.", wrong);
  const auto choice = first_free_writer(writers, c.state, c.now);
  if (!choice.agent.empty()) return start(c, LeaseKind::rework, {Phase::rework, wrong, Action::rework});
  return Decision{.phase = Phase::paused, .reason = wrong + " " + choice.passed_over, .resumes_at = choice.resumes_at};
}

Outcome objection(const Case& c) {
  if (c.pull.change_requests.empty()) return {};
  return ask(Cause::feedback, "{} requested changes. It merges only once they approve, or their review is dismissed.",
             c.pull.change_requests.front().by);
}

Outcome unlabelled(const Case& c) {
  if (c.pull.merge_label_by || last_command(c.pull, CommandKind::merge) != nullptr) return {};
  return rest(Phase::approved, "Approved and green. Merge it, or have a writer add the label {}.", merge_label);
}

Decision merge_or_blocked(const Case& c) {
  if (c.pull.mergeability == Mergeability::behind) {
    return rest(Phase::blocked, "The branch rules want it up to date with {}. Update the branch.", c.pull.base_ref);
  }
  if (c.pull.mergeability == Mergeability::unknown) {
    return {.phase = Phase::unknown,
            .reason = "GitHub has not yet worked out whether it can merge.",
            .action = Action::observe_again,
            .resumes_at = c.now + std::chrono::minutes(1)};
  }
  if (c.pull.mergeability == Mergeability::blocked) {
    return {Phase::blocked, "Approved and green, but the branch rules want more. See the merge box on its page.",
            Action::merge};
  }
  return {Phase::merge, fmt::format("{} is approved and green.", short_sha(c.pull.head)), Action::merge};
}

Decision first_that_holds(const Case& c) {
  for (const auto rule : {finished, set_aside, unreadable, under_way, halted, unreviewed, self_reviewed, dismissed,
                          disputed, beyond_agents, awaiting_ci, needs_rework, objection, unlabelled}) {
    if (auto decision = rule(c)) return *decision;
  }
  return merge_or_blocked(c);
}

}  // namespace
}  // namespace rules

Decision decide(const Pull& pull, const State& state, const Policy& policy, Time now) {
  using namespace rules;
  const Case c{pull,
               state,
               policy,
               now,
               current_receipt(pull, policy),
               review_request(pull, state) != nullptr,
               requests_for_a_round(pull, state, policy)};
  auto decision = first_that_holds(c);
  decision.verdict_stands = !pull.incomplete && !c.review_asked && has_independent_receipt(c);
  return decision;
}

}  // namespace cs
