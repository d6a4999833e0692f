#include "steps/tickets/shift.hpp"

#include <algorithm>

#include "agents/catalog.hpp"
#include "agents/reach.hpp"
#include "core/attempts.hpp"
#include "core/embedded.hpp"
#include "core/facts.hpp"
#include "core/text.hpp"
#include "steps/develop.hpp"
#include "store/state_store.hpp"
#include "sys/clock.hpp"
#include "sys/console.hpp"
#include "sys/crypto.hpp"

namespace cs::steps::runner {
namespace {

AgentConfig agent_in_role(const tickets::Role& role, const Config& config, const RunOptions& options, Seconds timeout) {
  AgentConfig agent = config.agent(parse_agent(role.runtime));
  if (agent.model != role.model) agent.prices.reset();
  agent.model = role.model;
  agent.timeout = timeout;
  const auto pass_on = [&](Runtime runtime, const std::vector<std::string>& flags) {
    if (agent.runtime == runtime) agent.flags.insert(agent.flags.end(), flags.begin(), flags.end());
  };
  pass_on(Runtime::claude, options.claude_flags);
  pass_on(Runtime::codex, options.codex_flags);
  return agent;
}

std::string identity_of(const AgentConfig& agent) {
  return fmt::format("{} {} {}", agent.name, agents::model_of(agent), agents::effort_of(agent));
}

// The board decides what runs and what tests it, so the agent that it governs may not change it.
std::vector<std::string> protected_for_ticket(const Job& job, const Config& config, const sys::Path& checkout) {
  std::vector<std::string> paths = config.work.protect;
  if (!std::filesystem::exists(job.location.data)) return paths;
  for (const auto& file :
       {job.location.data, job.location.archive(), job.location.plan(), job.location.specs(), job.location.config}) {
    const std::string path = std::filesystem::relative(file, checkout).string();
    if (!path.starts_with("..")) paths.push_back("/" + path);
  }
  return paths;
}

// Leaves only the agent's own edits in the worktree: committed where they are fit for it.
void keep_written(const Shift& shift, const Sha& base, const Written& written) {
  Workshop& shop = shift.shop;
  const std::string message =
      fmt::format("{}\n\nWritten by {}.\n", shift.job().title(), tickets::describe(shift.job().roles.dev));
  if (written.problem) {
    if (written.problem == WorkOutcome::tests_failed) {
      shop.worktree().reset_discarding_files(shop.repository().commit(base, written.edits, message));
    }
    shop.worktree().reset_keeping_files(base);
    return;
  }
  shop.note().written = shop.repository().commit(base, written.edits, message);
  shop.note().unfinished = false;
  shop.switch_to(shop.note().written);
  shop.note_tested();
}

Outcome outcome_of_problem(const Shift& shift, const Written& written) {
  const std::string what = describe_end({.agent = shift.crew.dev.name,
                                         .outcome = written.problem.value_or(WorkOutcome::failed),
                                         .detail = written.problem == WorkOutcome::tests_failed ? "" : written.detail});
  const std::string next =
      fmt::format("Nothing was pushed. `{}{}` has it try again, or takes a fix that you commit in {}.",
                  shift.job().resume_command(), shift.options.rework ? " --rework" : "", shift.shop.folder().string());
  if (written.problem != WorkOutcome::tests_failed) return {Ending::unfinished, fmt::format("{} {}", what, next)};
  return {Ending::tests_failed, fmt::format("{}\n{}\n{}", what, written.detail, next)};
}

}  // namespace

Crew crew_of(const tickets::Roles& roles, const Config& config, const RunOptions& options, Seconds timeout) {
  Crew crew{agent_in_role(roles.dev, config, options, timeout),
            agent_in_role(roles.reviewer, config, options, timeout)};
  crew.dev_identity = identity_of(crew.dev);
  crew.reviewer_identity = identity_of(crew.reviewer);
  if (crew.reviewer.name == crew.dev.name) {
    // Another model on the same runtime is another agent.
    crew.reviewer.name = parse_agent(crew.reviewer.name.str() + "-reviewer");
  }
  return crew;
}

void make_ready(Crew& crew) {
  if (const auto reach = agents::reach_developer(crew.dev); !reach.by) {
    fail(ErrorKind::invalid, "the developer, {}, cannot run here: {}.", crew.dev.name, reach.missing);
  }
  AgentConfig& reviewer = crew.reviewer;
  const bool one_vendor = (reviewer.runtime == Runtime::claude && reviewer.provider == Provider::anthropic) ||
                          (reviewer.runtime == Runtime::codex && reviewer.provider == Provider::openai);
  if (one_vendor && agents::reach_developer(reviewer).by) reviewer.provider.reset();
  if (const auto reach = agents::reach(reviewer); !reach.by) {
    fail(ErrorKind::invalid, "the reviewer, {}, cannot run here: {}.", reviewer.name, reach.missing);
  }
}

Errand Shift::first_errand() const { return {.claim = {.subject = {session.home(), 0}, .kind = LeaseKind::implement}}; }

std::optional<Outcome> Shift::write(Errand errand) const {
  const Config& config = session.config();
  board::RunNote& note = shop.note();
  if (!note.unfinished) shop.require_clean();
  const Sha base = shop.head();
  const Subject subject = errand.claim.subject;
  const WritingContext context{.reference = fmt::format("{} {}", job().issue ? "issue" : "ticket", job().ticket.id),
                               .title = job().ticket.name,
                               .body = job().body(),
                               .instructions = writing_instructions(shop.repository(), shop.base_tip()),
                               .test_command = shop.check_line(),
                               .protect = protected_for_ticket(job(), config, git::primary_checkout(shop.repository())),
                               .attempts = subject.number == 0
                                               ? std::vector<WorkAttempt>()
                                               : record_of(session.store().read(), subject).work.attempts};
  std::string prompt = errand.feedback ? rework_prompt(context, *errand.feedback) : implement_prompt(context);
  if (!shop.is_clean()) prompt += embedded("steps/tickets/unfinished.md");

  errand.claim.id = note.lease = sys::random_hex(16);
  errand.claim.head = base;
  errand.claim.agent = crew.dev.name;
  errand.claim.duration = timeout + std::chrono::minutes(5);
  errand.claim.limit_usd = config.work.max_cost;
  errand.claim.asked_at = sys::now();
  note.subject = subject.number;
  shop.save();
  ClaimResult claimed;
  const WorkAttempt attempt{.asked = errand.feedback ? feedback_digest(*errand.feedback) : job().title(),
                            .requests = errand.requests};
  session.store().update(fmt::format("Claim the work on {}", job().ticket.id), [&](State& state) {
    claimed = start_attempt(state, errand.claim, attempt, config.budget, sys::now());
  });
  if (!claimed.lease) return Outcome{Ending::unfinished, claimed.refusal.reason};
  if (errand.before_start) errand.before_start();

  show_stage(errand.feedback ? "repair" : "develop");
  note.unfinished = true;
  if (std::ranges::find(note.writers, crew.dev.name) == note.writers.end()) note.writers.push_back(crew.dev.name);
  note.identities.insert(crew.dev_identity);
  shop.begin(board::Activity::writing, base);
  const Written written = develop_and_test(shop.repository(), {.agent = crew.dev,
                                                               .folder = shop.folder(),
                                                               .base = base,
                                                               .prompt = prompt,
                                                               .setup_command = config.work.setup_command,
                                                               .test_command = context.test_command,
                                                               .protect = context.protect,
                                                               .timeout = timeout,
                                                               .max_cost = claimed.lease->reserved_usd,
                                                               .on_start =
                                                                   [&](int group) {
                                                                     shop.note_child(group);
                                                                     if (errand.on_start) errand.on_start(note.process);
                                                                   },
                                                               .resumed = true});
  if (subject.number == 0) note.implement_usd += written.usage.cost_usd;
  keep_written(*this, base, written);
  note.unfinished = written.problem && !shop.is_clean();
  shop.end();
  if (!written.problem && errand.publish) errand.publish();

  const AttemptEnd end{written.problem.value_or(WorkOutcome::published), written.detail, written.usage.cost_usd};
  session.store().update(fmt::format("Settle the work on {}", job().ticket.id), [&](State& state) {
    end_attempt(state, subject, *claimed.lease, end, config.work.max_rounds, sys::now());
  });
  note.lease.clear();
  shop.save();
  return written.problem ? std::optional(outcome_of_problem(*this, written)) : std::nullopt;
}

std::optional<Outcome> Shift::test(bool again) const {
  report.head = shop.head();
  const auto failure = shop.test(timeout, again);
  if (!failure) return std::nullopt;
  move_ticket(job(), tickets::Status::in_progress);
  return Outcome{Ending::tests_failed,
                 fmt::format("The tests fail on {}.\n{}\nCommit a fix in {}, then run `{}`.", short_sha(report.head),
                             *failure, shop.folder().string(), job().resume_command())};
}

void Shift::show_stage(std::string_view stage) const {
  sys::progress("{} {}: worktree {}, branch {}, {}", job().ticket.id, stage, shop.folder().string(), report.branch,
                report.pull == 0 ? "no pull request yet" : "pull request " + report.pull_url);
}

void Shift::show_pull(const github::BranchPull& pull) const {
  report.pull = pull.number;
  report.pull_url = pull.url;
}

void Shift::record_authorship(const Sha& parent) const {
  const board::RunNote& note = shop.note();
  const Subject subject{session.home(), report.pull};
  const Sha head = shop.head();
  const AgentName writer = note.writers.empty() ? crew.dev.name : note.writers.back();
  session.store().update(fmt::format("Record the author of {}", subject), [&](State& state) {
    if (!record_of(state, subject).opened_by_agent) {
      record_publication(state, {subject, writer, head, LeaseKind::implement, note.started_at, note.implement_usd},
                         sys::now());
    } else if (note.written == head) {
      record_publication(state,
                         {.pull = subject, .agent = writer, .head = head, .kind = LeaseKind::rework, .parent = parent},
                         sys::now());
    }
  });
}

}  // namespace cs::steps::runner
