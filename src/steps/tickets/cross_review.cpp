// The usual flow of `run`. `decide` and the Action's own pass do the reviewing and the merging;
// this adds the worktree, the local tests and the board.
#include <algorithm>

#include "core/text.hpp"
#include "steps/feedback.hpp"
#include "steps/observe.hpp"
#include "steps/pass.hpp"
#include "steps/record_facts.hpp"
#include "steps/tickets/shift.hpp"
#include "store/state_store.hpp"
#include "sys/clock.hpp"
#include "sys/console.hpp"
#include "sys/crypto.hpp"
#include "sys/process.hpp"

namespace cs::steps::runner {
namespace {

using tickets::Status;

class CrossReview {
 public:
  explicit CrossReview(const Shift& shift)
      : shift_(shift), session_(shift.session), shop_(shift.shop), job_(shift.job()), options_(shift.options) {}

  Outcome run() {
    // Before the board is touched, so that a failed look-up changes nothing.
    auto found = shop_.find_pull(shop_.note().branch);
    if (found && options_.start == tickets::Start::fresh && found->state == PullState::closed) {
      shop_.note().ignored_pull = std::exchange(found, std::nullopt)->number;
    }
    if (found) shift_.show_pull(*found);
    if (found && options_.start == tickets::Start::fresh && found->state == PullState::merged) {
      return {Ending::refused, fmt::format("Its pull request {} is merged already. `{}` records that; further work "
                                           "needs a new ticket.",
                                           found->url, job_.resume_command())};
    }
    if (found && found->state != PullState::open) return finish(observe(session_, subject()));

    shop_.save();
    if (job_.ticket.status == Status::todo) move_ticket(job_, Status::in_progress, options_.start);
    shop_.prepare();
    if (!found && (!shop_.has_commits() || (shop_.note().unfinished && !shop_.is_clean()))) {
      if (auto stop = shift_.write(shift_.first_errand())) return *stop;
    }
    const bool repair_under_way = found && options_.rework && shop_.note().unfinished && !shop_.is_clean();
    if (!repair_under_way) {
      if (auto stop = hand_over_head()) return *stop;
    }
    return follow();
  }

 private:
  Subject subject() const { return {session_.home(), shift_.report.pull}; }

  std::optional<Outcome> hand_over_head() {
    if (auto stop = shift_.test()) return stop;
    publish({});
    return std::nullopt;
  }

  void publish(const Sha& parent) {
    shop_.push();
    // Never a second one, even if the first was merged while the tests ran.
    if (shift_.report.pull == 0) shift_.show_pull(shop_.open_pull());
    shift_.record_authorship(parent);
    move_ticket(job_, Status::review);
    shift_.show_stage("review");
  }

  Outcome follow() {
    Time deadline;
    for (int waits = 0;;) {
      const auto [pull, decision] = advance();
      if (pull.state != PullState::open) return finish(pull);
      if (pull.head != shop_.head() && decision.phase != Phase::unknown) {
        // A person has pushed or committed, or GitHub is late in showing our own push.
        shop_.prepare();
        if (auto stop = hand_over_head()) return *stop;
      } else if (options_.rework && needs_rework(pull, decision)) {
        if (auto stop = rework(pull)) return *stop;
        waits = 0;
        continue;
      } else if (options_.auto_merge && cleared_ != pull.head && is_approved(pull) && may_yet_merge(decision)) {
        shift_.show_stage("test again");
        if (auto stop = shift_.test(true)) return *stop;
        cleared_ = pull.head;
        waits = 0;
        shift_.show_stage("merge");
        continue;
      } else if (!worth_waiting(pull, decision)) {
        return conclude(pull, decision);
      }
      if (waits == 0) deadline = sys::now() + shift_.timeout;
      if (sys::now() >= deadline) {
        return {Ending::unfinished, fmt::format("Gave up waiting after {}. {} Then run `{}`.",
                                                format_duration(shift_.timeout), decision.reason, same_command())};
      }
      if (sys::interrupted()) fail(ErrorKind::transient, "interrupted");
      if (waits == 0) sys::progress("Waiting. {}", decision.reason);
      sys::back_off(waits++);
    }
  }

  Standing advance() {
    // The ticket passes its gate once more before each chance to merge.
    if (!cleared_.empty()) move_ticket(job_, Status::review);
    PassOptions options{.may_merge = !cleared_.empty(),
                        .review = {.reviewers = {shift_.crew.reviewer}, .by_hand = true},
                        .adjust = [this](Pull& pull) { adjust(pull); }};
    shop_.note().subject = shift_.report.pull;
    shop_.begin(board::Activity::reviewing);
    Pass pass(session_, std::move(options));
    Standing standing = pass.advance(subject(), shop_.head());
    shop_.end();

    shift_.report.head = standing.pull.head;
    shift_.report.findings.clear();
    if (const auto* receipt = receipt_of(standing.pull)) {
      std::ranges::copy_if(receipt->review.findings, std::back_inserter(shift_.report.findings), is_open);
    }
    return standing;
  }

  void adjust(Pull& pull) const {
    // The ticket is the contract, whatever has been written on the pull request since.
    pull.body = job_.body();
    // The person who typed the command is asking for this review, so no back-off applies.
    if (receipt_of(pull) == nullptr) {
      pull.commands.push_back(
          {.id = request_id_, .kind = CommandKind::review, .at = sys::now(), .head = pull.head.str()});
    }
    if (!options_.auto_merge) return;
    // --auto-merge stands in for the label, but only on the commit that was tested again.
    std::erase_if(pull.commands, [](const Command& command) { return command.kind == CommandKind::merge; });
    pull.merge_label_by = pull.head == cleared_ && is_approved(pull) ? std::optional(pull.author) : std::nullopt;
  }

  const Receipt* receipt_of(const Pull& pull) const {
    return current_receipt(pull, session_.policy(pull.subject.repo));
  }

  // By GitHub's own record of the review, not only by the verdict that it carries.
  bool is_approved(const Pull& pull) const {
    const auto* receipt = receipt_of(pull);
    return receipt != nullptr && receipt->approves && receipt->review.verdict == Verdict::approve;
  }

  bool wants_changes(const Pull& pull) const {
    const auto* receipt = receipt_of(pull);
    return (receipt != nullptr && receipt->review.verdict == Verdict::request_changes) || ci_of(pull) == Ci::failed ||
           !pull.change_requests.empty();
  }

  static bool may_yet_merge(const Decision& decision) {
    return decision.phase == Phase::approved || decision.phase == Phase::waiting;
  }

  // A repair need not wait for CI that may not exist, as the tests have run here. A merge must.
  bool needs_rework(Pull pull, const Decision& decision) const {
    if (decision.phase != Phase::waiting || ci_of(pull) != Ci::absent) return decision.action == Action::rework;
    pull.checks.push_back({.name = "local tests", .result = CheckResult::passed});
    return decide_now(session_, pull).action == Action::rework;
  }

  bool worth_waiting(const Pull& pull, const Decision& decision) const {
    if (decision.phase == Phase::working || decision.phase == Phase::unknown) return true;
    const bool on_github = decision.phase == Phase::waiting || decision.phase == Phase::merge;
    if (!on_github || receipt_of(pull) == nullptr) return false;
    return (options_.auto_merge && is_approved(pull) && !wants_changes(pull)) ||
           (options_.rework && ci_of(pull) == Ci::pending);
  }

  std::optional<Outcome> rework(const Pull& pull) {
    move_ticket(job_, Status::in_progress);
    const State state = session_.store().read();
    Errand errand{.claim = claim_for(pull, state, LeaseKind::rework),
                  .feedback = gather_feedback(session_, pull),
                  .publish = [&] { publish(pull.head); }};
    for (const auto& request : rework_requests(pull, state)) errand.requests.push_back(request.id);
    return shift_.write(std::move(errand));
  }

  std::string same_command() const {
    return job_.resume_command() + (options_.rework ? " --rework" : "") + (options_.auto_merge ? " --auto-merge" : "");
  }

  Outcome conclude(const Pull& pull, const Decision& decision) {
    const auto* receipt = receipt_of(pull);
    const std::string again = fmt::format("Then run `{}`.", same_command());
    if (receipt == nullptr) {
      const auto* last = pull.receipts.empty() ? nullptr : &pull.receipts.back().review;
      const bool incomplete = last != nullptr && last->head == pull.head && last->verdict == Verdict::incomplete;
      return {Ending::unfinished, fmt::format("There is no verdict. {} {}",
                                              incomplete ? text::join(last->notes, " ") : decision.reason, again)};
    }
    if (decision.cause == Cause::dispute) return {Ending::in_review, fmt::format("{} {}", decision.reason, again)};
    if (wants_changes(pull) || decision.action == Action::rework) {
      move_ticket(job_, Status::in_progress);
      return {
          Ending::changes_requested,
          fmt::format("Changes are needed. {}Commit a repair in {} and run `{}`{}.",
                      decision.phase == Phase::waiting ? "" : decision.reason + " ", shop_.folder().string(),
                      job_.resume_command(), options_.rework ? "" : ", or add --rework to have the developer do it")};
    }
    if (!is_approved(pull)) {
      return {Ending::in_review, fmt::format("GitHub does not hold {} as an approval. Read it; to have the change "
                                             "reviewed again, comment /review. {}",
                                             receipt->url, again)};
    }
    if (options_.auto_merge || !(may_yet_merge(decision) || decision.action == Action::merge)) {
      return {Ending::unfinished, fmt::format("It is approved, but cannot merge. {} {}", decision.reason, again)};
    }
    return {
        Ending::approved,
        fmt::format("{} approved {}.{} To land it:\n  {} --auto-merge\nor by hand:\n  gh pr merge {} --squash "
                    "--match-head-commit {}\n  {}",
                    receipt->by, short_sha(pull.head), decision.phase == Phase::waiting ? " " + decision.reason : "",
                    job_.resume_command(), pull.url, pull.head, job_.resume_command())};
  }

  Outcome finish(const Pull& pull) {
    if (pull.state != PullState::merged) {
      if (job_.issue) shop_.forget();
      const std::string id = tickets::typed_id(job_.ticket.id);
      return {Ending::unfinished,
              fmt::format(
                  "{} was closed without a merge. Reopen it and resume, or start a new one: `{}countersign run {}`.",
                  pull.url, job_.issue ? "" : fmt::format("countersign ticket set-status {} todo && ", id), id)};
    }
    if (!pull.merge_commit) fail(ErrorKind::transient, "GitHub does not yet show the merge commit of {}.", pull.url);
    record_facts(session_, {&pull, 1});
    shift_.report.head = pull.head;
    shift_.show_stage("clean up");
    // The archive comes last, as nothing is done for a ticket that is in it.
    shop_.clear_away(shop_.note().branch, {.url = pull.url, .state = pull.state, .head = pull.head});
    const auto* receipt = receipt_of(pull);
    const std::string evidence = fmt::format(
        "{} merged as {}. Head {}: {}; CI {}; {}.", pull.url, *pull.merge_commit, pull.head,
        receipt != nullptr && is_approved(pull) ? fmt::format("approved by {} in {}", receipt->by, receipt->url)
                                                : "no approval by countersign",
        ci_of(pull) == Ci::passed ? "passed" : "not green",
        shop_.note().tested.starts_with(pull.head.str()) ? fmt::format("`{}` passed", job_.test_command)
                                                         : "not tested here");
    archive_ticket(job_, evidence);
    shop_.forget();
    return {Ending::merged, evidence};
  }

  const Shift& shift_;
  Session& session_;
  Workshop& shop_;
  Job& job_;
  const RunOptions& options_;
  const std::string request_id_ = "run-" + sys::random_hex(8);
  Sha cleared_;  // approved, and tested again for --auto-merge
};

}  // namespace

Outcome run_cross_review(const Shift& shift) { return CrossReview(shift).run(); }

}  // namespace cs::steps::runner
