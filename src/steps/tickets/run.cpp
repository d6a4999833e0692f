#include "steps/tickets/run.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "github/client.hpp"
#include "steps/tickets/shift.hpp"
#include "sys/console.hpp"
#include "sys/process.hpp"

namespace cs::steps::runner {
namespace {

Outcome refusal_of_job(const Job& job) {
  std::string reason = fmt::format("{} cannot run:", job.ticket.id);
  for (const auto& refusal : job.refusals) reason += "\n  - " + refusal;
  return {Ending::refused, reason};
}

void refuse_self_review(Job& job, const Crew& crew, const board::RunNote& note) {
  const std::string reviewer = tickets::describe(job.roles.reviewer);
  if (crew.reviewer_identity == crew.dev_identity) {
    job.refusals.push_back(fmt::format("{} is the same model as the developer. Choose another reviewer.", reviewer));
  } else if (note.identities.contains(crew.reviewer_identity) ||
             std::ranges::count(note.writers, crew.reviewer.name) > 0) {
    job.refusals.push_back(fmt::format("{} wrote part of it, so it cannot be the reviewer. Choose another.", reviewer));
  }
}

Outcome plan_only(RunReport& report, const Checkout& checkout, const RunOptions& options) {
  const Config config = checkout_config(checkout.repository);
  settle_test_command(report.job, config);
  if (report.job.issue) report.branch = tickets::branch_prefix(plain_id(report.job.ticket.id)) + "<its title>";
  const auto note = board::read_run_note(checkout.repository.common_dir(), plain_id(report.job.ticket.id));
  if (!note.branch.empty()) report.branch = note.branch;
  if (report.job.refusals.empty()) {
    refuse_self_review(report.job, crew_of(report.job.roles, config, options, config.work.timeout), note);
  }
  if (!report.job.refusals.empty()) return refusal_of_job(report.job);
  return {Ending::planned, "It may run. This was a dry run: nothing was changed or asked of GitHub."};
}

void require_second_account(Session& session) {
  auto& client = session.github();
  if (client.reviewer() == nullptr) {
    fail(ErrorKind::invalid,
         "set COUNTERSIGN_REVIEWER_TOKEN (or MAESTRO_REVIEWER_GH_TOKEN) to a token of a second GitHub account, which "
         "posts the review.");
  }
  const std::string author = client.login(session.home());
  const std::string reviewer = client.reviewer()->login(session.home());
  if (author == reviewer) {
    fail(ErrorKind::invalid,
         "the reviewer's token and the author's are both {}'s, and GitHub lets nobody approve their own pull request. "
         "Give COUNTERSIGN_REVIEWER_TOKEN a token of another account.",
         author);
  }
}

// Leaves the ticket as a resumed run expects it. What fails here, that run does again.
void wind_down(Workshop& shop) {
  try {
    shop.recover();
  } catch (const Error& error) {
    sys::progress("{}", error.what());
  }
}

Outcome carry_out(RunReport& report, const Checkout& checkout, const RunOptions& options) {
  Job& job = report.job;
  Session session(std::nullopt, false);
  if (job.refusals.empty()) {
    read_issue(job, session, options.start);
    settle_test_command(job, session.config());
  }
  if (!job.refusals.empty()) return refusal_of_job(job);

  const Seconds timeout = options.timeout.value_or(session.config().work.timeout);
  Crew crew = crew_of(job.roles, session.config(), options, timeout);
  make_ready(crew);
  if (!job.project.guarded) require_second_account(session);
  session.configure([&](Config& config) {
    config.agents = {crew.dev, crew.reviewer};
    config.review.reviewers = {crew.reviewer.name};
    config.merge.method = MergeMethod::squash;
  });

  Workshop shop(session, checkout, job);
  if (!shop.enter()) {
    job.refusals.emplace_back("another run is working on it. Wait for that one to end.");
  } else if (job.issue && options.start == tickets::Start::fresh && !shop.note().branch.empty()) {
    job.refusals.push_back(fmt::format("it was started already. Continue it with `{}`.", job.resume_command()));
  } else {
    refuse_self_review(job, crew, shop.note());
  }
  if (!job.refusals.empty()) return refusal_of_job(job);
  if (shop.note().branch.empty()) shop.note().branch = job.branch();
  report.branch = shop.note().branch;

  shop.recover();
  const Shift shift{session, shop, report, options, crew, timeout};
  try {
    return job.project.guarded ? run_guarded(shift, checkout) : run_cross_review(shift);
  } catch (const Error& error) {
    wind_down(shop);
    if (error.kind() == ErrorKind::invalid) throw;
    return {Ending::unfinished,
            fmt::format("{} stopped: {}\nContinue with `{}`.", job.ticket.id,
                        sys::interrupted() ? "it was interrupted." : error.what(), job.resume_command())};
  }
}

}  // namespace

RunReport run_ticket(const board::Location& location, const std::string& id, const RunOptions& options) {
  RunReport report{.job = read_job(location, id, options.start)};
  Job& job = report.job;
  if (!job.archived)
    std::ranges::move(tickets::role_refusals(job.ticket.id, job.roles), std::back_inserter(job.refusals));
  if (job.project.guarded && options.auto_merge) {
    fail(ErrorKind::invalid, "under guarded delivery a person merges. Leave out --auto-merge.");
  }
  const Checkout checkout = Checkout::here();
  report.worktree = checkout.worktree_of(job.ticket.id);
  report.branch = job.branch();
  if (job.archived && job.ticket.status == tickets::Status::done && options.start == tickets::Start::resume) {
    report.outcome = {Ending::merged, fmt::format("{} is done and archived. {}", job.ticket.id, job.ticket.evidence)};
  } else {
    report.outcome = options.dry_run ? plan_only(report, checkout, options) : carry_out(report, checkout, options);
  }
  return report;
}

}  // namespace cs::steps::runner
