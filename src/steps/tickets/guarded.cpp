// The flow of `run` under guarded delivery: develop, check, QA, submit. It posts no review and never merges.
#include <algorithm>

#include "core/text.hpp"
#include "steps/feedback.hpp"
#include "steps/observe.hpp"
#include "steps/review/cache.hpp"
#include "steps/review_change.hpp"
#include "steps/tickets/delivery.hpp"
#include "steps/tickets/shift.hpp"
#include "store/state_store.hpp"
#include "sys/clock.hpp"
#include "sys/crypto.hpp"
#include "sys/process.hpp"

namespace cs::steps::runner {
namespace {

using tickets::Delivery;
using tickets::Stage;

tickets::QaReport qa_report_of(const Review& review, const tickets::Revision& revision, const AgentName& reviewer) {
  using tickets::QaVerdict;
  tickets::QaReport report{.verdict = review.verdict == Verdict::approve           ? QaVerdict::pass
                                      : review.verdict == Verdict::request_changes ? QaVerdict::fail
                                                                                   : QaVerdict::blocked,
                           .revision = {review.head, revision.contract},
                           .reviewer = reviewer.str()};
  for (const auto& finding : review.findings) {
    if (!blocks(finding)) continue;
    report.defects.push_back(fmt::format("{}:{}: {}. {}", finding.path, finding.line, finding.title, finding.body));
  }
  report.summary =
      fmt::format("{} of {} read against the ticket; {}.", review.coverage.reviewed,
                  text::count(review.coverage.files, "file"), text::count(report.defects.size(), "defect"));
  return report;
}

class Guarded {
 public:
  Guarded(const Shift& shift, const Checkout& checkout)
      : shift_(shift),
        session_(shift.session),
        shop_(shift.shop),
        job_(shift.job()),
        ledger_(session_, checkout, job_),
        desk_{session_, shop_, job_, ledger_} {}

  Outcome run() {
    delivery_ = ledger_.claim(shop_.note().branch);
    show();
    try {
      if (delivery_.stage <= Stage::submitted) tickets::require_owner(delivery_, ledger_.owner());
      tickets::require_idle(delivery_);
    } catch (const Error& refusal) {
      return {Ending::refused, refusal.what()};
    }
    step_to(desk_.sync());
    while (delivery_.stage <= Stage::submitted) {
      desk_.set_up(delivery_);
      if (auto outcome = take_one_step()) return *outcome;
    }
    return {Ending::submitted,
            fmt::format("{} is {}. {}", job_.ticket.id, name_of(delivery_.stage), tickets::next_step(delivery_))};
  }

 private:
  void show() const {
    RunReport& report = shift_.report;
    report.delivery = delivery_;
    report.branch = tickets::branch_of(delivery_, delivery_.spent_pulls.size());
    report.pull = delivery_.pull ? delivery_.pull->number : 0;
    report.pull_url = delivery_.pull ? delivery_.pull->url : "";
  }

  void step_to(Delivery delivery) {
    delivery_ = std::move(delivery);
    show();
    desk_.mirror(delivery_);
  }

  std::optional<Outcome> take_one_step() {
    const auto current = desk_.revision();
    shift_.report.head = current.head;
    const bool unwritten =
        !delivery_.merged() && (!shop_.has_commits() || (shop_.note().unfinished && !shop_.is_clean()));
    if (unwritten && !delivery_.qa && delivery_.repair.empty()) return develop(std::nullopt);
    if (unwritten || tickets::failed_qa(delivery_, current)) return repair();

    if (delivery_.revision != current || delivery_.stage == Stage::repair_required) {
      if (auto stop = shift_.test()) return stop;
      step_to(
          desk_.as_owner("hand off " + current.head.str(), [&](Delivery& now) { tickets::hand_off(now, current); }));
    }
    if (delivery_.stage == Stage::reviewable) return assure(current);
    if (delivery_.stage == Stage::qa_passed) {
      shift_.show_stage("submit");
      step_to(desk_.submit());
      return std::nullopt;
    }
    shift_.record_authorship();
    if (objected_to()) return repair();
    return Outcome{Ending::submitted,
                   fmt::format("QA passed {}. {}", short_sha(current.head), tickets::next_step(delivery_))};
  }

  bool objected_to() const {
    return delivery_.stage == Stage::submitted && delivery_.pull &&
           (delivery_.pull->ci == tickets::CiFact::failed ||
            (delivery_.pull->review == tickets::ReviewFact::changes_requested && !repaired_));
  }

  std::optional<Outcome> repair() {
    const int cap = session_.config().work.max_rounds;
    const bool on_github = delivery_.repair.empty() && delivery_.pull;
    if (!shift_.options.rework || delivery_.rounds >= cap) {
      return Outcome{Ending::changes_requested,
                     fmt::format("{}\n{}Commit a repair in {} and run `{}`{}.",
                                 on_github ? "CI failed, or a review on GitHub asks for changes." : delivery_.repair,
                                 shift_.options.rework
                                     ? fmt::format("That is after {}, which is the cap. ", text::count(cap, "repair"))
                                     : "",
                                 shop_.folder().string(), job_.resume_command(),
                                 shift_.options.rework ? "" : ", or add --rework to have the developer do it")};
    }
    repaired_ = true;
    if (on_github) return develop(gather_feedback(session_, observe(session_, {session_.home(), shift_.report.pull})));
    return develop(Feedback{.remarks = {{.by = "QA and acceptance", .text = delivery_.repair}}});
  }

  void open_dispatch(tickets::Duty duty, const AgentName& agent) {
    const tickets::Dispatch dispatch{
        .attempt = sys::random_hex(8), .duty = duty, .agent = agent.str(), .at = sys::now()};
    attempt_ = dispatch.attempt;
    step_to(desk_.as_owner(fmt::format("dispatch {} for {}", agent, name_of(duty)),
                           [&](Delivery& now) { tickets::start_dispatch(now, dispatch); }));
  }

  // Every child has ended when `work` returns or throws, so only a kill leaves the dispatch open.
  void dispatching(const std::function<void()>& work) {
    const auto close_dispatch = [&] {
      if (attempt_.empty()) return;
      step_to(ledger_.update("the dispatch ended", [&](Delivery& now) {
        if (now.in_flight() && now.dispatch->attempt == attempt_)
          tickets::stop_dispatch(now, attempt_, "its runner saw it end");
      }));
      attempt_.clear();
    };
    try {
      work();
    } catch (const Error&) {
      close_dispatch();
      throw;
    }
    close_dispatch();
  }

  std::optional<Outcome> develop(std::optional<Feedback> feedback) {
    Errand errand = shift_.first_errand();
    errand.feedback = std::move(feedback);
    errand.before_start = [&] { open_dispatch(tickets::Duty::dev, shift_.crew.dev.name); };
    errand.on_start = [&](const std::string& mark) {
      ledger_.update("running", [&](Delivery& now) { tickets::acknowledge(now, attempt_, mark); });
    };
    std::optional<Outcome> stop;
    dispatching([&] { stop = shift_.write(errand); });
    return stop;
  }

  // Where the change began. A merge makes the head part of the default branch, and only a merge
  // commit of that head still tells.
  std::optional<Sha> start_of(const Sha& head) {
    const git::Repository& repository = shop_.repository();
    auto start = repository.merge_base(shop_.base_tip(), head);
    if (start != head) return start;
    if (!delivery_.pull || !delivery_.pull->merge_commit) return std::nullopt;
    const auto parents = repository.commit_info(*delivery_.pull->merge_commit).parents;
    return parents.size() == 2 && parents[1] == head ? repository.merge_base(parents[0], head) : std::nullopt;
  }

  // QA is the same complete review as on a pull request, with the ticket as its text, posted nowhere.
  std::optional<Outcome> assure(const tickets::Revision& revision) {
    const auto start = start_of(revision.head);
    if (!start) {
      return Outcome{Ending::unfinished,
                     fmt::format("The history does not show where the change up to {} began, so QA cannot read all of "
                                 "it. Judge it yourself: `countersign delivery qa {} --report FILE`.",
                                 short_sha(revision.head), tickets::typed_id(job_.ticket.id))};
    }
    // What QA found stands from run to run, or asking again would be a way to pass.
    const std::string series = fmt::format("QA {} {}", shop_.note().branch, revision.contract);
    ReviewRequest request{.objects = shop_.repository(),
                          .merge_base = *start,
                          .head = revision.head,
                          .trusted = shop_.base_tip(),
                          .base_ref = session_.default_branch(session_.home()),
                          .title = job_.title(),
                          .body = job_.body(),
                          .earlier = cached_reviews(shop_.repository(), series),
                          .reviewers = {shift_.crew.reviewer}};
    for (const auto& developer : delivery_.developers) request.authors.push_back(parse_agent(developer));
    auto plan = plan_review(session_.config(), request);
    if (plan.refusal) return Outcome{Ending::unfinished, *plan.refusal};

    const Claim wanted{.id = sys::random_hex(16),
                       .subject = {session_.home(), 0},
                       .head = revision.head,
                       .estimate_usd = plan.estimated_usd,
                       .limit_usd = plan.max_cost};
    shop_.note().lease = wanted.id;
    shop_.note().subject = 0;
    shop_.save();
    ClaimResult claimed;
    session_.store().update("Claim the QA of " + job_.ticket.id, [&](State& state) {
      claimed = claim(state, wanted, session_.config().budget, sys::now());
    });
    if (!claimed.lease) return Outcome{Ending::unfinished, claimed.refusal.reason};
    plan.max_cost = std::min(plan.max_cost, claimed.lease->reserved_usd);

    Review review;
    dispatching([&] {
      open_dispatch(tickets::Duty::qa, shift_.crew.reviewer.name);
      shift_.show_stage("QA");
      review = run_review(plan);
      cache_review(shop_.repository(), series, std::move(request.earlier), review);
    });
    if (review.verdict != Verdict::incomplete) {
      const auto report = qa_report_of(review, revision, shift_.crew.reviewer.name);
      step_to(desk_.as_owner(fmt::format("QA {}", name_of(report.verdict)),
                             [&](Delivery& now) { tickets::record_qa(now, report); }));
    }
    session_.store().update("Settle the QA of " + job_.ticket.id, [&](State& state) {
      settle(state, wanted.subject, wanted.id, {.spent_usd = review.usage.cost_usd}, sys::now());
    });
    shop_.note().lease.clear();
    shop_.save();

    if (review.verdict == Verdict::incomplete) {
      return Outcome{Ending::unfinished, fmt::format("QA gave no valid report, which is not a pass. {} Then run `{}`.",
                                                     text::join(review.notes, " "), job_.resume_command())};
    }
    if (review.verdict != Verdict::disputed) return std::nullopt;
    return Outcome{Ending::in_review, fmt::format("{}\n{}", delivery_.repair, tickets::next_step(delivery_))};
  }

  const Shift& shift_;
  Session& session_;
  Workshop& shop_;
  Job& job_;
  Ledger ledger_;
  Desk desk_;
  Delivery delivery_;
  std::string attempt_;    // the dispatch that this run has open
  bool repaired_ = false;  // a request for changes stands until its author withdraws it, so it gets one repair
};

}  // namespace

Outcome run_guarded(const Shift& shift, const Checkout& checkout) { return Guarded(shift, checkout).run(); }

}  // namespace cs::steps::runner
