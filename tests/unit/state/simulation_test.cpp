// Whole lives of pull requests through the real `decide`, leases and facts. Events are dropped,
// repeated and reordered; jobs interleave, act on old snapshots and die between any two steps.
// What is true is kept apart from what the product sees, and each merge is judged against that.
#include <algorithm>
#include <list>
#include <random>
#include <set>

#include "bench.hpp"
#include "core/attempts.hpp"
#include "core/rework.hpp"
#include "support/sweep_size.hpp"

namespace bench::simulation {

// A defect put into a job on purpose, to show that a check finds it.
enum class Defect { none, blind_to_ci, blind_to_holds, blind_to_forks, no_budget, never_whole, never_merges };

struct Tally {
  int merged = 0, closed = 0, with_a_person = 0, paused = 0, set_aside = 0, killed = 0, paid = 0;
  std::vector<std::string> faults;
};

struct Life {
  Pull pull;
  std::map<std::string, std::set<std::string>> open_blockers;  // of the last complete review of each change
  std::set<Sha> green, let_in, pressed_merge;
  bool held = false;
  double spent = 0;
};

// One Pass::advance, cut wherever another job can come between.
struct Job {
  Life* life;
  int turn = 0, stale_looks = 0;
  std::set<std::string> reviewed;
  enum { observing, deciding, acting, spending, publishing, settling } stage = observing;
  Action action = Action::none;
  Pull seen;
  bool may_merge = false;  // in truth, as the snapshot was taken
  Lease lease;
  Review review;
  Settlement settlement;
  WorkOutcome outcome = WorkOutcome::failed;
  Sha commit;

  void look_again() { *this = {life, turn, stale_looks, reviewed}; }
};

class Simulation : Bench {
 public:
  Simulation(unsigned seed, Tally& tally, Defect defect) : seed_(seed), random_(seed), tally_(tally), defect_(defect) {
    config.budget = {.per_pr = 4.0 + roll(20), .per_day = 8.0 + roll(40), .attempts_per_pr = 4 + roll(16)};
    policy.can_write = chance(85);
    for (int number = 1; number <= 2; ++number) {
      auto& life = lives_.emplace_back(Life{pull});
      life.pull.subject.number = number;
      life.pull.head_ref = chance(70) ? fmt::format("fix/{}-{}", number, chance(50) ? claude : codex) : "by-hand";
      life.pull.fork = chance(10);
      if (chance(70)) life.pull.merge_label_by = "maintainer";
      new_head(life);
    }
  }

  void run() {
    for (int tick = 0; tick < 140; ++tick) {
      now += Seconds(chance(3) ? roll(40'000) : roll(60));
      if (chance(25)) something_happens(chance(50) ? lives_.front() : lives_.back());
      if (jobs_.empty()) continue;
      const auto job = std::next(jobs_.begin(), roll(static_cast<int>(jobs_.size())));
      const bool killed = chance(4);
      if (killed && chance(70)) free_lease(state, job->life->pull.subject, job->lease.id);
      tally_.killed += killed;
      if (killed || !step(*job)) jobs_.erase(job);
      prune(state, now);
    }
    faults_ = false;
    for (auto& life : lives_) come_to_rest(life);
  }

 private:
  int roll(int sides) { return static_cast<int>(random_() % sides); }
  bool chance(int percent) { return roll(100) < percent; }
  bool mishap(int percent) { return faults_ && chance(percent); }
  void insist(bool holds, std::string_view what) {
    if (!holds) tally_.faults.push_back(fmt::format("seed {}: {}", seed_, what));
  }
  std::string change_of(const Pull& p) const { return p.head.str() + p.base_ref + policy.review_hash; }

  void deliver(Life& life) {
    for (int copies = mishap(15) ? 0 : mishap(25) ? 3 : 1; copies > 0; --copies) jobs_.push_back({&life});
  }

  void new_head(Life& life) {
    life.pull.head = sha(++ids);
    life.pull.head_message = chance(4) ? "[skip-review]" : "Change the code";
    life.pull.checks.clear();
    if (chance(90)) life.pull.checks = {{"test"}, {"lint"}};
    deliver(life);
  }

  void finish_ci(Life& life) {
    bool green = !life.pull.checks.empty();
    for (auto& check : life.pull.checks) {
      check.result = chance(85) ? CheckResult::passed : chance(70) ? CheckResult::failed : CheckResult::cancelled;
      check.finished_at = now;
      green = green && check.result == CheckResult::passed;
    }
    green ? void(life.green.insert(life.pull.head)) : void(life.green.erase(life.pull.head));
  }

  void someone_says(Life& life) {
    auto& p = life.pull;
    Command command{std::to_string(++ids), static_cast<CommandKind>(roll(9)), "maintainer", now};
    const auto named = chance(80) ? p.head : sha(roll(ids));
    if (command.kind >= CommandKind::approve || (p.fork && command.kind == CommandKind::review))
      command.head = named.str();
    if (command.kind == CommandKind::review && p.fork) life.let_in.insert(named);
    if (command.kind == CommandKind::merge) life.pressed_merge.insert(named);
    if (command.kind == CommandKind::hold || command.kind == CommandKind::resume)
      life.held = command.kind == CommandKind::hold;
    command.finding = chance(50) ? "standing" : "disputed";
    if (command.kind == CommandKind::dismiss) waived_.insert({&life, command.finding});
    if (command.kind == CommandKind::approve && named == p.head) waived_.insert({&life, "disputed"});
    p.commands.push_back(command);
  }

  void something_happens(Life& life) {
    auto& p = life.pull;
    if (p.state != PullState::open) return;
    const int what = roll(100);
    if (what < 45)
      finish_ci(life);
    else if (what < 55)
      new_head(life);
    else if (what < 80)
      someone_says(life);
    else if (what < 86)
      p.merge_label_by = chance(80) ? std::optional("maintainer") : std::nullopt;
    else if (what < 89)
      p.base_ref = p.base_ref == "main" ? "release" : "main";
    else if (what < 91)
      policy.review_hash += "+";
    else if (what < 93)
      p.change_requests = {{++ids, "reviewer", now}};
    else if (what < 96)
      p.change_requests.clear();
    else if (what < 98)
      p.draft = !p.draft;
    else if (what < 99)
      mark_unavailable(state, codex, "outage", now);
    else
      p.state = PullState::closed;
    deliver(life);
  }

  bool truly_may_merge(Life& life) {
    const auto& p = life.pull;
    const auto review = life.open_blockers.find(change_of(p));
    return review != life.open_blockers.end() &&
           std::ranges::all_of(review->second,
                               [&](const auto& id) {
                                 return waived_.contains({&life, id});
                               }) &&
           life.green.contains(p.head) && (p.merge_label_by || life.pressed_merge.contains(p.head)) && !life.held &&
           !p.draft && p.change_requests.empty();
  }

  // False once the job has ended.
  bool step(Job& job) {
    const auto stage =
        std::exchange(job.stage, static_cast<decltype(job.stage)>(std::min<int>(job.stage + 1, Job::settling)));
    if (stage == Job::deciding) return decide_on(job);
    if (stage == Job::acting) return job.action == Action::merge ? merge(job) : take_lease(job);
    if (stage == Job::observing) look(job);
    if (stage == Job::spending) spend(job);
    if (stage == Job::publishing && held_lease(state, job.seen.subject, job.lease.id, now) != nullptr)
      job.action == Action::rework ? push_rework(job) : post_review(job);
    if (stage == Job::settling) conclude(job);
    return true;
  }

  void look(Job& job) {
    job.seen = job.life->pull;
    job.may_merge = truly_may_merge(*job.life);
    job.review.policy = policy.review_hash;
    if (mishap(5) || defect_ == Defect::never_whole) {
      job.seen.incomplete = "a page failed";
      job.seen.commands.clear();
      job.seen.checks.resize(job.seen.checks.size() / 2);
    }
    if (defect_ == Defect::blind_to_ci) job.seen.checks = {{.name = "test", .result = CheckResult::passed}};
    if (defect_ == Defect::blind_to_holds) job.seen.commands.clear();
    if (defect_ == Defect::blind_to_forks) job.seen.fork = false;
  }

  Policy policy_of(const Job& job) const { return {config, job.review.policy, policy.can_write}; }

  bool decide_on(Job& job) {
    adopt_pushed_rework(state, job.seen, now);
    if (auto fact = new_build(job.seen, state, config)) {
      fact->error = fmt::format("error E{}", roll(3));
      record_build(state, *fact, config.breaker, now);
    }
    record_pull(state, job.seen, decide(job.seen, state, policy_of(job), now), policy_of(job), now);
    const auto decision = decide(job.seen, state, policy_of(job), now);
    insist(!decision.reason.empty(), "a decision has no reason");
    job.action = decision.action;
    if (job.action == Action::none) return false;
    job.stale_looks += job.action == Action::observe_again;
    if (++job.turn == 10 || job.stale_looks > 4) {
      insist(faults_, "a pass does not come to rest");
      return false;
    }
    if (job.action == Action::observe_again) job.look_again();
    return true;
  }

  // GitHub checks the head alone, so all else is judged as of the snapshot.
  bool merge(Job& job) {
    auto& p = job.life->pull;
    insist(job.may_merge, "an unsafe merge");
    if (defect_ == Defect::never_merges) return false;
    if (p.head == job.seen.head && p.state == PullState::open) p.state = PullState::merged;
    job.look_again();
    return true;
  }

  bool take_lease(Job& job) {
    const bool rework = job.action == Action::rework;
    insist(!job.life->pull.fork || (!rework && job.life->let_in.contains(job.seen.head)), "a fork got in unasked");
    if (job.action == Action::review && !job.reviewed.insert(job.seen.head.str() + job.seen.base_ref).second)
      return false;
    auto wanted = claim_for(job.seen, state, rework ? LeaseKind::rework : LeaseKind::review);
    wanted.id = std::to_string(++ids);
    wanted.free = job.action == Action::record_dismissals;
    if (wanted.free) wanted.asked_at = now;  // since a person asked for it
    wanted.estimate_usd = 1;
    wanted.limit_usd = 3;
    auto budget = config.budget;
    if (defect_ == Defect::no_budget) budget = {.per_pr = 1000, .per_day = 1000, .attempts_per_pr = 1000};

    WorkAttempt attempt;
    if (rework) {
      wanted.agent = first_free_writer({claude, codex}, state, now).agent;
      if (wanted.agent.empty() || decide(job.seen, state, policy_of(job), now).action != Action::rework) return false;
      for (const auto& request : rework_requests(job.seen, state)) attempt.requests.push_back(request.id);
    }
    const auto taken = rework ? start_attempt(state, wanted, attempt, budget, now) : claim(state, wanted, budget, now);
    if (!taken.lease) return false;
    job.lease = *taken.lease;
    if (!wanted.free) return true;
    job.review = with_dismissals(current_receipt(job.seen, policy_of(job))->review, dismissals_of(job.seen));
    job.stage = Job::publishing;
    return true;
  }

  void spend(Job& job) {
    ++tally_.paid;
    const double usd = job.settlement.spent_usd = job.lease.reserved_usd * (10 + roll(91)) / 100;
    insist((job.life->spent += usd) <= config.budget.per_pr + 1e-6, "over a pull request's budget");
    insist((by_day_[format_day(job.lease.taken_at)] += usd) <= config.budget.per_day + 1e-6, "over a day's budget");
    insist(++attempts_[job.life] <= config.budget.attempts_per_pr, "too many attempts");
    if (mishap(15)) job.settlement.problem = "the model failed";

    auto& review = job.review;
    if (chance(25)) review.findings.push_back(blocker("standing"));
    if (chance(10)) review.findings.push_back(blocker("disputed", FindingStatus::disputed));
    review.verdict = job.settlement.problem ? Verdict::incomplete : verdict_of(review.findings);
    review.head = job.seen.head;
    review.base_ref = job.seen.base_ref;
    review.authors = authors_of(job.seen, state, config);
    review.reviewers = {{claude}, {codex}};
    if (!review.authors.empty() && mishap(5)) review.reviewers = {{review.authors.front()}};
  }

  void push_rework(Job& job) {
    auto& life = *job.life;
    if (job.settlement.problem) return;
    job.outcome = WorkOutcome::stale;
    if (life.pull.head != job.lease.head) return;
    new_head(life);
    job.outcome = WorkOutcome::published;
    auto& record = touch(state, life.pull.subject, now);
    job.commit = find_attempt(record.work, job.lease.id)->commit = life.pull.head;
    if (std::ranges::count(record.authors, job.lease.agent) == 0) record.authors.push_back(job.lease.agent);
  }

  void conclude(Job& job) {
    const Subject subject = job.seen.subject;
    if (job.action != Action::rework) {
      settle(state, subject, job.lease.id, job.settlement, now);
      return job.look_again();
    }
    end_attempt(state, subject, job.lease, {job.outcome, "", job.settlement.spent_usd},
                round_cap(job.seen, state, config), now);
    if (job.outcome == WorkOutcome::published)
      record_publication(state, {subject, job.lease.agent, job.commit, LeaseKind::rework, {}, 0, job.lease.head}, now);
    job = {job.life};  // the push, or a dispatch, starts another run
  }

  void post_review(Job& job) {
    auto& life = *job.life;
    // The step looks once more before it posts, but a push can come between the two.
    if ((life.pull.head != job.review.head || life.pull.base_ref != job.review.base_ref) && !mishap(50)) return;
    if (mishap(5)) {
      job.settlement.problem = "GitHub refused it";
      return;
    }
    life.pull.receipts.push_back(
        {.review = job.review, .review_id = job.settlement.review_id = ++ids, .posted_at = now});
    if (job.review.verdict == Verdict::incomplete) return;
    auto& blockers = life.open_blockers[job.review.head.str() + job.review.base_ref + job.review.policy] = {};
    for (const auto& finding : job.review.findings) blockers.insert(finding.id);
    if (job.review.reviewers.size() == 1) blockers.insert("reviewed by its author alone");
  }

  // With no more faults, no hold and a pass each day, it must merge or be with a person, and stay there for free.
  void come_to_rest(Life& life) {
    const auto running = [](const Check& check) { return check.result == CheckResult::pending; };
    life.pull.draft = false;
    if (std::exchange(life.held, false))
      life.pull.commands.push_back({std::to_string(++ids), CommandKind::resume, "maintainer", now});
    for (int day = 0; day < 12; ++day) {
      now += 24h;
      if (std::ranges::any_of(life.pull.checks, running)) finish_ci(life);
      Job job{&life};
      int steps = 0;
      while (step(job) && ++steps < 200) now += 1s;
      insist(steps < 200, "runs start each other without end");
    }
    const auto last = decide(life.pull, state, policy, now + 24h);
    insist(last.action == Action::none && (waits_on_person(last.phase) || last.phase <= Phase::ignored),
           "stuck: " + last.reason);
    ++(life.pull.state == PullState::merged ? tally_.merged
       : last.phase == Phase::done          ? tally_.closed
       : last.phase == Phase::ignored       ? tally_.set_aside
       : last.phase == Phase::paused        ? tally_.paused
                                            : tally_.with_a_person);
  }

  unsigned seed_;
  std::mt19937 random_;
  Tally& tally_;
  Defect defect_;
  bool faults_ = true;
  std::list<Life> lives_;
  std::list<Job> jobs_;
  std::set<std::pair<Life*, std::string>> waived_;
  std::map<std::string, double> by_day_;
  std::map<Life*, int> attempts_;
};

TEST_CASE("simulated lifetimes: no unsafe merge, no overrun, nothing stuck without a reason") {
  const int lifetimes = rig::sweep_size("COUNTERSIGN_LIFETIMES", 600);
  Tally tally;
  for (int seed = 0; seed < lifetimes / 2; ++seed) Simulation(seed, tally, Defect::none).run();
  fmt::print(
      "{} lifetimes: {} merged, {} closed, {} with a person, {} paused, {} set aside; {} paid steps, {} jobs killed\n",
      lifetimes, tally.merged, tally.closed, tally.with_a_person, tally.paused, tally.set_aside, tally.paid,
      tally.killed);
  CHECK(tally.faults == std::vector<std::string>());
  for (const int outcome : {tally.merged, tally.with_a_person, tally.paused}) CHECK(outcome > lifetimes / 100);
}

TEST_CASE("each of the simulation's checks finds a defect that is put there") {
  const std::vector<std::pair<Defect, std::string>> cases{
      {Defect::blind_to_ci, "an unsafe merge"},          {Defect::blind_to_holds, "an unsafe merge"},
      {Defect::blind_to_forks, "a fork got in unasked"}, {Defect::no_budget, "over a pull request's budget"},
      {Defect::no_budget, "over a day's budget"},        {Defect::no_budget, "too many attempts"},
      {Defect::never_whole, "does not come to rest"},    {Defect::never_merges, "stuck"}};
  for (const auto& [defect, complaint] : cases) {
    Tally tally;
    bool found = false;
    for (int seed = 0; seed < 2000 && !found; ++seed) {
      Simulation(seed, tally, defect).run();
      found = text::contains(text::join(std::exchange(tally.faults, {}), "\n"), complaint);
    }
    INFO(complaint);
    CHECK(found);
  }
}

}  // namespace bench::simulation
