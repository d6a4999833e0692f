#include <algorithm>

#include "core/attempts.hpp"
#include "core/facts.hpp"
#include "core/rework.hpp"
#include "core/routing.hpp"
#include "core/text.hpp"
#include "github/issues.hpp"
#include "steps/observe.hpp"
#include "steps/patch_guard.hpp"
#include "steps/scoring.hpp"
#include "steps/writing/open_pull.hpp"
#include "steps/writing/publish_parts.hpp"
#include "store/state_store.hpp"
#include "sys/clock.hpp"

namespace cs::steps {
namespace {

// In a commit message, "fixes #7" closes an issue, "@name" notifies, and "[skip ci]" or a
// "skip-checks:" trailer skips CI. An invisible word joiner keeps such text as text.
std::string inert_in_commit(std::string_view text) {
  constexpr auto live = std::to_array<std::string_view>(
      {"#", "@", "gh-", "/issues/", "[skip", "[ci ", "[no ", "[actions ", "skip-checks"});
  const auto lowered = text::lower(text);
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    result += static_cast<unsigned char>(text[i]) < ' ' && text[i] != '\n' ? ' ' : text[i];
    const auto rest = std::string_view(lowered).substr(i);
    if (std::ranges::any_of(live, [&](std::string_view start) { return rest.starts_with(start); })) result += "\u2060";
  }
  return result;
}

class ChangePublisher {
 public:
  ChangePublisher(Session& session, const HeldOrder& order, const WorkResult& result)
      : session_(session),
        subject_(order.subject),
        lease_(order.lease),
        result_(result),
        objects_(session.objects(order.subject.repo)) {}

  PublishReport run() {
    look();
    // The commit is recorded before it is pushed, so a repeat can tell that push from a person's.
    if (!attempt_.commit.empty() && branch_tip() == attempt_.commit) return conclude();
    if (pull_) pull_ = observe_whole(session_, *pull_);  // a missing page may hold a /hold
    if (const auto reason = why_called_off()) return fall_short(WorkOutcome::stale, *reason);
    if (result_.problem) return fall_short(*result_.problem, result_.detail);

    git::fetch_commits(objects_, session_.remote(subject_.repo), {lease_.head}, git::History::tip_only);
    if (const auto refusal = patch_refusal(objects_, lease_.head, result_.edits, session_.config().work.protect)) {
      return fall_short(WorkOutcome::refused, *refusal);
    }
    if (std::ranges::all_of(result_.edits, [&](const git::FileEdit& edit) { return changes_nothing(edit); })) {
      return fall_short(WorkOutcome::no_change, result_.detail);
    }
    if (session_.dry_run()) {
      return {WorkOutcome::published,
              fmt::format("Would push {} to {}.", text::count(result_.edits.size(), "file"), branch_)};
    }
    return commit_and_push();
  }

 private:
  void look() {
    if (lease_.kind == LeaseKind::implement) {
      issue_ = github::observe_issue(session_.github(), subject_, session_.config().github);
      branch_ = branch_for(subject_.number, lease_.agent);
    } else {
      pull_ = observe(session_, subject_);
      branch_ = pull_->head_ref;
    }
    auto work = record_of(session_.store().read(), subject_).work;
    const auto* attempt = find_attempt(work, lease_.id);
    if (!attempt)
      fail(ErrorKind::conflict, "The lease {} is not that of an order from `countersign claim`.", lease_.id);
    attempt_ = *attempt;
    task_ = work.task;
  }

  std::optional<Sha> branch_tip() const {
    const auto refs = git::list_refs(session_.remote(subject_.repo));
    const auto tip = refs.find("refs/heads/" + branch_);
    return tip == refs.end() ? std::nullopt : std::optional(tip->second);
  }

  std::optional<std::string> why_called_off() const {
    if (issue_ && !issue_->open) return "The issue was closed meanwhile.";
    if (issue_)
      return routing_request(*issue_, session_.config()) ? std::nullopt : std::optional("Its label was taken off.");
    const auto decision = decide_now(session_, *pull_);
    if (decision.phase == Phase::done || decision.phase == Phase::ignored) return decision.reason;
    return pull_->head == lease_.head ? std::nullopt : std::optional(moved());
  }

  std::string moved() const { return fmt::format("Someone pushed to {} meanwhile, and their commit stands.", branch_); }

  bool changes_nothing(const git::FileEdit& edit) const {
    const auto entry = objects_.entry(lease_.head, edit.path);
    return entry && entry->mode == edit.mode && edit.content == objects_.read_blob(entry->blob);
  }

  std::string commit_message() const {
    const auto text = issue_ && task_ ? text_as_of(*issue_, task_->labelled_at) : std::nullopt;
    const auto subject =
        issue_ ? inert_in_commit(text::clip(text::one_line(text ? text->title : "Implement the issue"), 200))
               : "Rework after feedback";
    return fmt::format("{}\n\n{}{}Agent: {}\n", subject, inert_in_commit(attempt_.detail),
                       attempt_.detail.empty() ? "" : "\n\n", lease_.agent);
  }

  PublishReport commit_and_push() {
    attempt_.detail = text::clip(text::trim(result_.detail), kept_detail_bytes);
    attempt_.commit = objects_.commit(lease_.head, result_.edits, commit_message());
    bool held = false;
    session_.store().update(fmt::format("Publish the work on {}", subject_), [&](State& state) {
      held = held_lease(state, subject_, lease_.id, sys::now()) != nullptr;
      if (!held) return;
      auto& record = touch(state, subject_, sys::now());
      if (auto* noted = find_attempt(record.work, lease_.id)) *noted = attempt_;
      // If this job dies after its push, the agent must still not be its own only reviewer.
      if (pull_ && std::ranges::count(record.authors, lease_.agent) == 0) record.authors.push_back(lease_.agent);
    });
    if (!held) return {.text = "The lease ended meanwhile. Nothing is published."};

    const auto pushed = git::push(objects_, session_.remote(subject_.repo), "refs/heads/" + branch_, attempt_.commit,
                                  pull_ ? std::optional(lease_.head) : std::nullopt);
    if (pushed.outcome == git::PushOutcome::pushed) return conclude();
    if (pushed.outcome == git::PushOutcome::moved ||
        branch_tip() != (pull_ ? std::optional(lease_.head) : std::nullopt)) {
      return fall_short(WorkOutcome::stale, moved());
    }
    // The work is paid for, so the lease is kept for a re-run of this job.
    fail(ErrorKind::denied, "GitHub refused the push to {}: {}. Let the token push there, then run `publish` again.",
         branch_, pushed.message);
  }

  PublishReport conclude() {
    PublishReport report{WorkOutcome::published, "", subject_.number, attempt_.commit};
    if (session_.dry_run()) return {WorkOutcome::published, "Would record the commit that is pushed already."};
    if (issue_) {
      report.pull = open_issue_pull(session_, *issue_, attempt_, result_.cost_usd);
    } else {
      session_.store().update(fmt::format("Record the rework of {}", subject_), [&](State& state) {
        end(state, WorkOutcome::published, attempt_.detail);
        record_publication(state,
                           {.pull = subject_,
                            .agent = lease_.agent,
                            .head = attempt_.commit,
                            .kind = LeaseKind::rework,
                            .parent = lease_.head},
                           sys::now());
      });
    }
    report.text =
        fmt::format("{} by {} is on {}, in #{}.", short_sha(attempt_.commit), lease_.agent, branch_, report.pull);
    return report;
  }

  PublishReport fall_short(WorkOutcome outcome, const std::string& detail) {
    std::string text;
    session_.store().update(fmt::format("Settle the work on {}", subject_), [&](State& state) {
      end(state, outcome, detail);
      auto work = record_of(state, subject_).work;
      const auto* ended = find_attempt(work, lease_.id);
      text = describe_end(ended ? *ended : attempt_);
    });
    return {outcome, text};
  }

  void end(State& state, WorkOutcome outcome, const std::string& detail) const {
    const auto& config = session_.config();
    end_attempt(state, subject_, lease_, {outcome, detail, result_.cost_usd},
                pull_ ? round_cap(*pull_, state, config) : 0, sys::now());
    if (outcome != WorkOutcome::tests_failed) return;
    record_and_announce_build(
        state, {.id = "work-" + lease_.id, .agent = lease_.agent, .repo = subject_.repo, .error = detail}, config,
        sys::now());
  }

  Session& session_;
  const Subject& subject_;
  const Lease& lease_;
  const WorkResult& result_;
  const git::Repository& objects_;
  std::optional<Issue> issue_;  // one of these two
  std::optional<Pull> pull_;
  std::optional<Task> task_;
  std::string branch_;
  WorkAttempt attempt_;
};

}  // namespace

PublishReport publish_change(Session& session, const HeldOrder& order, const WorkResult& result) {
  return ChangePublisher(session, order, result).run();
}

}  // namespace cs::steps
