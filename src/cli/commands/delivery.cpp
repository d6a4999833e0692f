#include "steps/tickets/delivery.hpp"

#include "board/delivery_format.hpp"
#include "board/typed_file.hpp"
#include "cli/board_options.hpp"
#include "core/text.hpp"
#include "sys/clock.hpp"
#include "sys/console.hpp"
#include "sys/crypto.hpp"
#include "sys/process_group.hpp"

namespace cs::cli {
namespace {

using steps::runner::Desk;
using tickets::Delivery;
using DeliveryStep = std::function<Delivery(const Arguments&, const Desk&)>;

constexpr std::size_t max_qa_report_bytes = 256 << 10;

std::string delivery_text(const Delivery& delivery) {
  std::string shown = fmt::format("{}  {}\n", delivery.ticket, name_of(delivery.stage));
  shown += labelled_row("owner", delivery.owner);
  shown += labelled_row("branch", tickets::branch_of(delivery, delivery.spent_pulls.size()));
  if (const auto& revision = delivery.revision) {
    shown += labelled_row("commit", revision->head.str()) + labelled_row("contract", revision->contract);
  }
  const auto& qa = delivery.qa;
  shown += labelled_row(
      "QA",
      qa ? fmt::format("{} by {} on {}", name_of(qa->verdict), qa->reviewer, short_sha(qa->revision.head)) : "none");
  if (const auto& pull = delivery.pull) {
    const auto seen = fmt::format("on {}, as of {}", short_sha(pull->head), format_time(pull->seen_at));
    shown += labelled_row("review", fmt::format("{} {}", name_of(pull->review), seen));
    shown += labelled_row("CI", fmt::format("{} {}", name_of(pull->ci), seen));
    shown +=
        labelled_row("PR", pull->url + (pull->merge_commit ? ", merged as " + short_sha(*pull->merge_commit) : ""));
  }
  shown += labelled_row("repair", delivery.repair);
  shown += labelled_row("acceptance", delivery.acceptance) + labelled_row("closure", delivery.closure);
  return fmt::format("{}\n{}", shown, tickets::next_step(delivery));
}

void print_delivery(const Arguments& arguments, const Delivery& delivery) {
  arguments.print(delivery_text(delivery) + (arguments.dry_run() ? "\nThis was a dry run: nothing was changed." : ""),
                  board::to_json(delivery).set("next", tickets::next_step(delivery)));
}

Exit show_delivery(const Arguments& arguments) {
  const auto job = steps::runner::read_job(board_location(arguments), arguments.operands.at(0), tickets::Start::resume);
  steps::Session session(std::nullopt, true);
  const auto delivery = steps::runner::Ledger(session, steps::runner::Checkout::here(), job).find();
  if (delivery) {
    print_delivery(arguments, *delivery);
  } else {
    arguments.print(fmt::format("{} has no delivery yet.", job.ticket.id),
                    json::object({{"ticket", job.ticket.id}, {"state", {}}}));
  }
  return delivery ? Exit::done : Exit::no;
}

Exit change_delivery(const Arguments& arguments, const DeliveryStep& step) {
  auto job = steps::runner::read_job(board_location(arguments), arguments.operands.at(0), tickets::Start::resume);
  if (!job.project.guarded) {
    fail(ErrorKind::invalid, "guarded delivery is off. Set delivery.enabled to true in {}.",
         job.location.config.string());
  }
  steps::Session session(std::nullopt, arguments.dry_run());
  steps::runner::read_issue(job, session, tickets::Start::resume);
  if (job.test_command.empty()) steps::runner::settle_test_command(job, session.config());
  const auto checkout = steps::runner::Checkout::here();
  steps::runner::Workshop shop(session, checkout, job);
  if (!shop.enter())
    fail(ErrorKind::conflict, "a run is working on {}. Wait for it, or stop it with Ctrl-C.", job.ticket.id);
  steps::runner::Ledger ledger(session, checkout, job);
  const Desk desk{session, shop, job, ledger};
  const Delivery delivery = step(arguments, desk);
  // A ticket that a person has blocked or gated keeps the status that they gave it.
  if (job.refusals.empty() || delivery.stage == tickets::Stage::closed) desk.mirror(delivery);
  print_delivery(arguments, delivery);
  return Exit::done;
}

void require_eligible(const steps::runner::Job& job) {
  if (!job.refusals.empty())
    fail(ErrorKind::conflict, "{} cannot go on: {}", job.ticket.id, text::join(job.refusals, " Also, "));
}

// The owner's worktree; a dry run takes it as it is.
void enter_worktree(const Desk& desk) {
  require_eligible(desk.job);
  const Delivery delivery = desk.ledger.get();
  tickets::require_owner(delivery, desk.ledger.owner());
  tickets::require_idle(delivery);
  if (desk.session.dry_run()) return desk.shop.look_at(tickets::branch_of(delivery, delivery.spent_pulls.size()));
  desk.shop.recover();
  desk.set_up(delivery);
}

Delivery claim_delivery(const Arguments& /*arguments*/, const Desk& desk) {
  require_eligible(desk.job);
  if (!desk.session.dry_run()) desk.session.home();  // the worktree needs it, so fail before the claim
  Delivery delivery = desk.ledger.claim(desk.job.branch());
  if (desk.session.dry_run()) return delivery;
  enter_worktree(desk);
  sys::progress("The worktree is {}", desk.shop.folder().string());
  return delivery;
}

Delivery dispatch_agent(const Arguments& arguments, const Desk& desk) {
  require_eligible(desk.job);
  const tickets::Dispatch dispatch{.attempt = sys::random_hex(8),
                                   .duty = arguments.choice<tickets::Duty>("duty").value_or(tickets::Duty::dev),
                                   .agent = parse_agent(arguments.required("agent")).str(),
                                   .at = sys::now()};
  return desk.as_owner("dispatch " + dispatch.agent, [&](Delivery& now) { tickets::start_dispatch(now, dispatch); });
}

Delivery acknowledge_dispatch(const Arguments& arguments, const Desk& desk) {
  return desk.as_owner("running", [&](Delivery& now) {
    tickets::acknowledge(now, arguments.required("attempt"), arguments.required("process"));
  });
}

Delivery stop_dispatch(const Arguments& arguments, const Desk& desk) {
  return desk.ledger.update("the dispatch stopped: " + arguments.required("evidence"), [&](Delivery& now) {
    if (const auto group = now.dispatch && now.in_flight() ? sys::running_group(now.dispatch->process) : std::nullopt) {
      fail(ErrorKind::conflict, "the dispatch is still running on this machine. Wait for it, or stop it: kill -- -{}",
           *group);
    }
    tickets::stop_dispatch(now, arguments.required("attempt"), arguments.required("evidence"));
  });
}

Delivery hand_off_delivery(const Arguments& /*arguments*/, const Desk& desk) {
  enter_worktree(desk);
  desk.shop.require_clean();
  if (!desk.ledger.get().merged() && !desk.shop.has_commits()) {
    fail(ErrorKind::conflict, "there is nothing to hand off. Commit the work in {}.", desk.shop.folder().string());
  }
  if (const auto failure = desk.session.dry_run() ? std::nullopt : desk.shop.test(desk.session.config().work.timeout)) {
    fail(ErrorKind::conflict, "the checks fail. Commit a fix, and hand off again.\n{}", *failure);
  }
  const auto revision = desk.revision();
  return desk.as_owner("hand off " + revision.head.str(), [&](Delivery& now) { tickets::hand_off(now, revision); });
}

Delivery record_qa_report(const Arguments& arguments, const Desk& desk) {
  const std::string path = arguments.required("report");
  const auto file = board::parse_typed_file(sys::read_file(path, max_qa_report_bytes), path);
  const auto report = board::read_qa_report(file.root());
  return desk.ledger.update(fmt::format("QA {}", name_of(report.verdict)),
                            [&](Delivery& now) { tickets::record_qa(now, report); });
}

Delivery submit_delivery(const Arguments& /*arguments*/, const Desk& desk) {
  enter_worktree(desk);
  return desk.submit();
}

// A merge needs no command of its own before these.
Delivery after_sync(const Desk& desk, const std::string& note, const std::function<void(Delivery&)>& change) {
  if (desk.ledger.get().merged()) return desk.ledger.update(note, change);
  Delivery synced = desk.sync();
  if (!desk.session.dry_run()) return desk.ledger.update(note, change);
  change(synced);
  return synced;
}

Delivery accept_delivery(const Arguments& arguments, const Desk& desk) {
  const std::string evidence = arguments.required("evidence");
  return after_sync(desk, "accept", [&](Delivery& now) { tickets::accept(now, desk.job.contract(), evidence); });
}

Delivery reject_delivery(const Arguments& arguments, const Desk& desk) {
  const std::string evidence = arguments.required("evidence");
  return after_sync(desk, "acceptance failed", [&](Delivery& now) { tickets::fail_acceptance(now, evidence); });
}

Delivery close_delivery(const Arguments& arguments, const Desk& desk) {
  return desk.ledger.update("close", [&](Delivery& now) {
    // A repeat finishes the archiving that a kill cut short.
    if (now.stage != tickets::Stage::closed) tickets::close(now, arguments.required("evidence"));
  });
}

Delivery transfer_delivery(const Arguments& arguments, const Desk& desk) {
  const std::string evidence = arguments.required("evidence");
  return desk.ledger.update("transfer: " + evidence,
                            [&](Delivery& now) { tickets::transfer(now, desk.ledger.owner(), evidence); });
}

}  // namespace

void add_delivery(CommandTable& table) {
  table.push_back({.name = "delivery status",
                   .summary = "Show a guarded delivery: its state, QA, GitHub review and CI",
                   .operands = {"ID"},
                   .options = with_board_options({}),
                   .example = "countersign delivery status T-042",
                   .run = show_delivery});
  const auto add = [&](const std::string& name, const std::string& summary, const std::vector<Option>& options,
                       const std::string& flags, const DeliveryStep& step) {
    table.push_back({.name = "delivery " + name,
                     .summary = summary,
                     .operands = {"ID"},
                     .options = with_board_options(options),
                     .writes = true,
                     .example = fmt::format("countersign delivery {} T-042{}{}", name, flags.empty() ? "" : " ", flags),
                     .run = [step](const Arguments& arguments) { return change_delivery(arguments, step); }});
  };
  const Option evidence{"evidence", "TEXT", "What was checked, and what it showed (required)"};
  const Option attempt{"attempt", "ID", "The dispatch's attempt, from `delivery status` (required)"};
  add("claim", "Claim a ticket for this clone, and make its worktree", {}, "", claim_delivery);
  add("dispatch", "Record that you are about to start an agent",
      {{"agent", "NAME", "The agent (required)"}, {"duty", "dev|qa", "What it does (default: dev)"}}, "--agent claude",
      dispatch_agent);
  add("dispatch-ack", "Record that the agent is running",
      {attempt, {"process", "TEXT", "How to find it again, such as its session (required)"}},
      "--attempt 5f3a9c01 --process 'tmux window 2'", acknowledge_dispatch);
  add("dispatch-stop", "Record the evidence that a dispatch has stopped", {attempt, evidence},
      "--attempt 5f3a9c01 --evidence 'the machine was restarted'", stop_dispatch);
  add("handoff", "Run the checks on the worktree's commit, and put it up for QA", {}, "", hand_off_delivery);
  add("qa", "Record an independent QA report", {{"report", "FILE", "The report, as JSON (required)"}},
      "--report qa.json", record_qa_report);
  add("submit", "Push the commit that passed QA, and open its pull request", {}, "", submit_delivery);
  add("sync", "Read the review, CI and the merge from GitHub", {}, "",
      [](const Arguments&, const Desk& desk) { return desk.sync(); });
  add("accept", "Record that the merged change does what was asked", {evidence},
      "--evidence 'totals are right on staging'", accept_delivery);
  add("acceptance-failed", "Record that it does not, and reopen it for repair", {evidence},
      "--evidence 'an empty cart gives an error'", reject_delivery);
  add("close", "Close an accepted ticket, archive it and clean up", {evidence}, "--evidence 'released in 1.4'",
      close_delivery);
  add("transfer", "Take over a ticket that another clone has claimed", {evidence}, "--evidence 'agreed in chat'",
      transfer_delivery);
}

}  // namespace cs::cli
