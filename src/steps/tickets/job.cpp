#include "steps/tickets/job.hpp"

#include "board/edit.hpp"
#include "core/text.hpp"
#include "github/issues.hpp"
#include "sys/clock.hpp"
#include "sys/crypto.hpp"

namespace cs::steps::runner {
namespace {

// Two such tickets would share a worktree, a branch and a pull request.
std::optional<std::string> id_clash(const tickets::Ticket& ticket, const tickets::Board& board) {
  const std::string segment = tickets::path_segment(ticket.id);
  for (const auto& other : board.live.all()) {
    if (&other == &ticket || !text::iequals(tickets::path_segment(other.id), segment)) continue;
    return fmt::format("its id and {} both become {} in a branch's name. Give one an id of letters, digits, - and _.",
                       other.id, segment);
  }
  return std::nullopt;
}

}  // namespace

std::string Job::title() const {
  const std::string name = text::one_line(ticket.name);
  return text::clip(issue ? name : name.empty() ? ticket.id : fmt::format("{}: {}", ticket.id, name), 200);
}

std::string Job::body() const { return std::string(text::trim(ticket.desc + "\n\n" + spec)); }

std::string Job::branch() const { return tickets::branch_of({.id = plain_id(ticket.id), .name = ticket.name}); }

std::vector<std::string> Job::checks() const {
  return project.guarded ? tickets::checks_of(test_command, ticket, project, plan) : std::vector{test_command};
}

std::string Job::contract() const {
  const auto traces = json::array_of(ticket.traces_to, [&](const std::string& id) {
    const auto* item = plan.find(id);
    return json::array({id, item != nullptr ? item->text : ""});
  });
  const auto terms = json::array({ticket.id, ticket.name, body(), traces, ticket.scope_exception, checks()});
  return sys::sha256_hex(terms.dump()).substr(0, 32);
}

std::string Job::resume_command() const {
  return fmt::format("countersign run {} --resume", tickets::typed_id(ticket.id));
}

Job read_job(const board::Location& location, const std::string& id, tickets::Start start) {
  Job job{.location = location,
          .issue = issue_number(id),
          .project = board::read_project(location),
          .plan = board::read_plan(location)};
  if (job.issue) {
    job.ticket.id = fmt::format("#{}", *job.issue);
    // An issue has no fields to route it by, so it gets whichever agent the project leaves free.
    if (job.project.dev.runtime.empty()) {
      job.ticket.dev.runtime = text::iequals(job.project.reviewer.runtime, "claude") ? "codex" : "claude";
    }
    if (job.project.reviewer.runtime.empty()) {
      job.ticket.reviewer.runtime = text::iequals(job.project.dev.runtime, "codex") ? "claude" : "codex";
    }
  } else {
    const auto board = board::read_board(location);
    const tickets::Ticket& ticket = board.get(id);
    job.ticket = ticket;
    job.archived = !board.is_live(ticket);
    job.spec = board::read_spec(location, ticket.id);
    job.refusals = tickets::refusals(ticket, board, job.plan, start);
    if (auto clash = id_clash(ticket, board)) job.refusals.push_back(std::move(*clash));
  }
  job.roles = tickets::roles_of(job.ticket, job.project);
  job.test_command = tickets::test_command_of(job.ticket, job.project);
  return job;
}

void read_issue(Job& job, Session& session, tickets::Start start) {
  if (!job.issue) return;
  const auto issue = github::observe_issue(session.github(), {session.home(), *job.issue}, session.config().github);
  job.ticket.name = issue.title;
  job.ticket.desc = issue.body;
  // The merge closes it, and a resumed run may still have to clean up.
  if (!issue.open && start == tickets::Start::fresh) job.refusals.emplace_back("it is closed. Reopen it first.");
}

void settle_test_command(Job& job, const Config& config) {
  if (job.test_command.empty()) job.test_command = text::trim(config.work.test_command);
  if (!job.test_command.empty() || job.archived) return;
  job.refusals.push_back(fmt::format(
      "it has no test command, and no pull request is opened without one. {}",
      job.issue
          ? fmt::format("Set work.test_command in {}.", config_path)
          : fmt::format("Run `countersign ticket set-testcmd {} --cmd COMMAND`, or set orchestrator.testCmd.{} in "
                        "config.json.",
                        tickets::typed_id(job.ticket.id), job.ticket.area.empty() ? "<area>" : job.ticket.area)));
}

void move_ticket(Job& job, tickets::Status status, tickets::Start start) {
  if (!job.issue) {
    board::edit_board(job.location, {"run"}, [&](const tickets::Board& board) {
      const auto reasons = tickets::refusals(board.get(job.ticket.id), board, board::read_plan(job.location), start);
      if (!reasons.empty()) fail(ErrorKind::conflict, "{} changed meanwhile: {}", job.ticket.id, reasons.front());
      return board::Edit{job.ticket.id, {{"status", status}}};
    });
  }
  job.ticket.status = status;
}

void archive_ticket(Job& job, const std::string& evidence) {
  if (!job.issue && !job.archived) {
    const std::string all = job.ticket.evidence.empty() ? evidence : job.ticket.evidence + "\n" + evidence;
    board::edit_board(job.location, {"archive"}, [&](const tickets::Board&) {
      return board::Edit{job.ticket.id,
                         {{"status", tickets::Status::done}, {"evidence", all}, {"done_at", format_day(sys::now())}},
                         board::Move::archive};
    });
  }
  job.ticket.status = tickets::Status::done;
  job.archived = true;
}

}  // namespace cs::steps::runner
