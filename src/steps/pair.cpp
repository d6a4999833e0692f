#include "steps/pair.hpp"

#include <algorithm>

#include "core/leases.hpp"
#include "core/rework.hpp"
#include "github/comments.hpp"
#include "github/issues.hpp"
#include "github/opening.hpp"
#include "github/pull_details.hpp"
#include "report/comparison.hpp"
#include "steps/observe.hpp"
#include "store/state_store.hpp"
#include "sys/clock.hpp"

namespace cs::steps {
namespace {

// By its branch, as the job that opened it may have died before it could record the number.
std::optional<github::BranchPull> pull_of_share(Session& session, const RepoName& repo, const Assignment& share) {
  for (const auto& pull : github::pulls_from_branch(session.github(), repo, share.branch)) {
    if (pull.state == PullState::open || pull.number == share.pull) return pull;
  }
  return std::nullopt;
}

Contender observe_contender(Session& session, const Subject& issue, const Assignment& share) {
  Contender side{.agent = share.agent};
  const auto found = pull_of_share(session, issue.repo, share);
  if (!found) {
    const auto state = session.store().read();
    const bool gave_up = record_of(state, issue).work.question && !live_lease(state, issue, sys::now());
    side.phase = gave_up ? Phase::needs_person : Phase::working;
    return side;
  }
  const auto pull = observe(session, {issue.repo, found->number});
  const auto state = session.store().read();
  side.pull = found->number;
  side.head = pull.head;
  side.state = pull.state;
  side.phase = decide_now(session, pull).phase;
  side.ci = ci_of(pull);
  side.size = github::change_size(session.github(), pull.subject);
  side.rework_rounds = record_of(state, pull.subject).rework_rounds;
  side.cost_usd = record_of(state, pull.subject).spent_usd;
  if (const auto* receipt = current_receipt(pull, session.policy(issue.repo))) {
    side.verdict = receipt->review.verdict;
    for (const auto& finding : receipt->review.findings) {
      side.blockers += blocks(finding) ? 1 : 0;
      side.warnings += is_open(finding) && finding.severity == Severity::warning ? 1 : 0;
    }
  }
  return side;
}

// Compare-and-swap on the winner itself, so that of two jobs that saw none, one loses.
void replace_winner(Session& session, const Subject& issue, int expected, int winner) {
  session.store().update(fmt::format("Choose between the pull requests of {}", issue), [&](State& state) {
    const auto& task = record_of(state, issue).work.task;
    if (task && task->winner == expected && expected != winner)
      touch(state, issue, sys::now()).work.task->winner = winner;
  });
}

void close_the_loser(Session& session, const Pull& merged, const Origin& origin) {
  replace_winner(session, {merged.subject.repo, origin.issue}, origin.task->winner, merged.subject.number);
  const auto rival = pull_of_share(session, merged.subject.repo, *origin.rival);
  if (!rival || rival->state != PullState::open) return;
  const Subject loser{merged.subject.repo, rival->number};
  github::put_comment(session.github(), loser, "pair",
                      fmt::format("Closed, since #{} has merged for issue #{}.", merged.subject.number, origin.issue));
  github::close_pull(session.github(), loser);
}

}  // namespace

std::optional<std::string> reserve_merge(Session& session, const Pull& pull) {
  const auto state = session.store().read();
  const auto origin = origin_of(pull, state);
  if (!origin || !origin->rival) return std::nullopt;

  const Subject issue{pull.subject.repo, origin->issue};
  const auto rival = pull_of_share(session, issue.repo, *origin->rival);
  if (rival && rival->state == PullState::merged) {
    replace_winner(session, issue, origin->task->winner, rival->number);
  } else {
    replace_winner(session, issue, 0, pull.subject.number);
  }
  return lost_to_rival(pull, session.store().read());
}

void follow_pair(Session& session, const Pull& pull, const Decision& decision) {
  const auto state = session.store().read();
  const auto origin = origin_of(pull, state);
  if (!origin || !origin->rival || !has_come_to_rest(decision.phase)) return;
  if (pull.state == PullState::merged) return close_the_loser(session, pull, *origin);

  const Subject issue{pull.subject.repo, origin->issue};
  if (pull.state == PullState::closed) {
    replace_winner(session, issue, pull.subject.number, 0);
  } else if (origin->task->winner != 0) {
    return;
  }
  const auto comparison = compare_pair(session, issue);
  const auto resting = [](const Contender& side) {
    return has_come_to_rest(side.phase) && side.state != PullState::merged;
  };
  if (!std::ranges::all_of(comparison.sides, resting)) return;

  auto& client = session.github();
  const bool unattended = trusted_label(github::observe_issue(client, issue, session.config().github), merge_label);
  const auto next = unattended && comparison.winner != 0
                        ? "As this issue has the label `{}`, that one merges and the other is closed."
                        : "Put the label `{}` on the one that you want. Only one can merge; the other is then closed.";
  github::put_comment(client, issue, "comparison",
                      report::comparison_table(comparison) + "\n" + fmt::format(fmt::runtime(next), merge_label));
  if (!unattended || comparison.winner == 0) return;
  // Once only, so that a person who takes the label off again is not overruled.
  github::add_labels(client, {issue.repo, comparison.winner}, {std::string(merge_label)});
  replace_winner(session, issue, 0, comparison.winner);
}

Comparison compare_pair(Session& session, const Subject& issue) {
  const auto task = record_of(session.store().read(), issue).work.task;
  if (!task || task->assignments.size() < 2) {
    fail(ErrorKind::invalid, "{} has not been given to two agents. Pass the number of an issue labelled dual-review.",
         issue);
  }
  return compare(issue.number, {observe_contender(session, issue, task->assignments[0]),
                                observe_contender(session, issue, task->assignments[1])});
}

}  // namespace cs::steps
