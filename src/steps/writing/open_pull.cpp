#include "steps/writing/open_pull.hpp"

#include "core/attempts.hpp"
#include "core/facts.hpp"
#include "core/markdown.hpp"
#include "core/routing.hpp"
#include "github/comments.hpp"
#include "github/opening.hpp"
#include "store/state_store.hpp"
#include "sys/clock.hpp"

namespace cs::steps {

int open_issue_pull(Session& session, const Issue& issue, const WorkAttempt& attempt, std::optional<double> spent_usd) {
  const auto& subject = issue.subject;
  const auto task = record_of(session.store().read(), subject).work.task.value_or(Task());
  const auto text = text_as_of(issue, task.labelled_at);
  const auto body = fmt::format("Closes #{}.\n\nWritten by {}, which says:\n\n{}\n", subject.number, attempt.agent,
                                attempt.detail.empty() ? "Nothing." : markdown::prose(attempt.detail));
  const auto pull = github::open_pull(session.github(), subject.repo,
                                      {.head_ref = branch_for(subject.number, attempt.agent),
                                       .base_ref = session.default_branch(subject.repo),
                                       .title = text ? text->title : fmt::format("Implement issue {}", subject.number),
                                       .body = body});
  // Of a pair, only the winner gets the label, once both are done.
  if (!task.dual && trusted_label(issue, merge_label)) {
    github::add_labels(session.github(), {subject.repo, pull.number}, {std::string(merge_label)});
  }

  session.store().update(fmt::format("Record {}#{} for {}", subject.repo, pull.number, subject), [&](State& state) {
    const auto now = sys::now();
    if (spent_usd) settle(state, subject, attempt.lease, {.spent_usd = *spent_usd}, now);
    auto& record = touch(state, subject, now);
    if (auto* noted = find_attempt(record.work, attempt.lease)) noted->outcome = WorkOutcome::published;
    if (record.work.task) {
      for (auto& share : record.work.task->assignments) {
        if (share.agent == attempt.agent) share.pull = pull.number;
      }
    }
    record_publication(state,
                       {.pull = {subject.repo, pull.number},
                        .agent = attempt.agent,
                        .head = attempt.commit,
                        .assigned_at = record.assigned_at,
                        .earlier_usd = task.dual ? spent_usd.value_or(0) : record.spent_usd},
                       now);
  });
  return pull.number;
}

}  // namespace cs::steps
