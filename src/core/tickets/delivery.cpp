#include "core/tickets/delivery.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "core/tickets/ticket.hpp"

namespace cs::tickets {
namespace {

void require_stage(const Delivery& delivery, std::initializer_list<Stage> allowed, std::string_view doing) {
  require_idle(delivery);
  if (std::ranges::find(allowed, delivery.stage) != allowed.end()) return;
  fail(ErrorKind::conflict, "cannot {}: {} is {}. {}", doing, delivery.ticket, name_of(delivery.stage),
       next_step(delivery));
}

std::string checked_evidence(const std::string& evidence) {
  const std::string_view trimmed = text::trim(evidence);
  if (trimmed.empty()) fail(ErrorKind::invalid, "the evidence is empty. Say what was checked, and what it showed.");
  return std::string(trimmed);
}

Dispatch& open_dispatch(Delivery& delivery, const std::string& attempt) {
  if (!delivery.dispatch || !delivery.in_flight()) {
    fail(ErrorKind::conflict, "{} has no open dispatch. {}", delivery.ticket, next_step(delivery));
  }
  if (!text::iequals(delivery.dispatch->attempt, text::trim(attempt))) {
    fail(ErrorKind::conflict, "the open dispatch of {} is attempt {}, not {}.", delivery.ticket,
         delivery.dispatch->attempt, attempt);
  }
  return *delivery.dispatch;
}

void reopen_for_repair(Delivery& delivery, std::string reason) {
  if (delivery.pull && !delivery.pull->open) {
    delivery.spent_pulls.push_back(delivery.pull->number);
    delivery.pull.reset();
    delivery.rounds = 0;
  }
  delivery.stage = Stage::repair_required;
  delivery.repair = std::move(reason);
  delivery.revision.reset();
  delivery.qa.reset();
  delivery.acceptance.clear();
}

}  // namespace

std::string branch_of(const Delivery& delivery, std::size_t pull_index) {
  return pull_index == 0 ? delivery.branch : fmt::format("{}-repair-{}", delivery.branch, pull_index);
}

void require_owner(const Delivery& delivery, const std::string& owner) {
  if (delivery.owner == owner) return;
  fail(ErrorKind::conflict,
       "{} is claimed by {}. With their agreement, take it over: `countersign delivery transfer {} --evidence TEXT`.",
       delivery.ticket, delivery.owner, typed_id(delivery.ticket));
}

void require_idle(const Delivery& delivery) {
  if (delivery.in_flight()) fail(ErrorKind::conflict, "{} is blocked. {}", delivery.ticket, next_step(delivery));
}

void transfer(Delivery& delivery, const std::string& owner, const std::string& evidence) {
  checked_evidence(evidence);
  require_idle(delivery);
  delivery.owner = owner;
}

void start_dispatch(Delivery& delivery, const Dispatch& dispatch) {
  if (dispatch.duty == Duty::qa) {
    require_stage(delivery, {Stage::reviewable}, "start QA");
  } else {
    require_stage(delivery,
                  {Stage::claimed, Stage::reviewable, Stage::qa_passed, Stage::repair_required, Stage::submitted},
                  "start the developer");
    if (delivery.merged()) fail(ErrorKind::conflict, "cannot start the developer: the pull request is merged.");
    if (delivery.qa || !delivery.repair.empty()) ++delivery.rounds;
    delivery.stage = Stage::dispatching;
    delivery.revision.reset();
    if (std::ranges::find(delivery.developers, dispatch.agent) == delivery.developers.end()) {
      delivery.developers.push_back(dispatch.agent);
    }
  }
  delivery.dispatch = dispatch;
}

void acknowledge(Delivery& delivery, const std::string& attempt, const std::string& process) {
  Dispatch& dispatch = open_dispatch(delivery, attempt);
  dispatch.process = process;
  if (dispatch.duty == Duty::dev) delivery.stage = Stage::running;
}

void stop_dispatch(Delivery& delivery, const std::string& attempt, const std::string& evidence) {
  Dispatch& dispatch = open_dispatch(delivery, attempt);
  dispatch.stop_evidence = checked_evidence(evidence);
  if (dispatch.duty == Duty::dev) delivery.stage = delivery.repair.empty() ? Stage::claimed : Stage::repair_required;
}

bool failed_qa(const Delivery& delivery, const Revision& revision) {
  return delivery.qa && delivery.qa->revision == revision && delivery.qa->verdict == QaVerdict::fail;
}

void hand_off(Delivery& delivery, const Revision& revision) {
  require_stage(delivery,
                {Stage::claimed, Stage::reviewable, Stage::qa_passed, Stage::repair_required, Stage::submitted},
                "hand off to QA");
  if (failed_qa(delivery, revision)) {
    fail(ErrorKind::conflict, "{} has failed QA. {}", short_sha(revision.head), next_step(delivery));
  }
  if (delivery.pull && delivery.merged() && delivery.pull->head != revision.head) {
    fail(ErrorKind::conflict, "{} was merged at {}, so that is the commit for QA. Reset the worktree to it.",
         delivery.pull->url, delivery.pull->head);
  }
  delivery.stage = Stage::reviewable;
  delivery.revision = revision;
  delivery.qa.reset();
  delivery.repair.clear();
}

void record_qa(Delivery& delivery, const QaReport& report) {
  require_stage(delivery, {Stage::reviewable}, "record QA");
  const Revision handed_off = delivery.revision.value_or(Revision{});
  if (report.revision != handed_off) {
    fail(ErrorKind::conflict, "the QA report is for commit {} and contract {}, but {} needs one for {} and {}.",
         report.revision.head, report.revision.contract, delivery.ticket, handed_off.head, handed_off.contract);
  }
  if (std::ranges::any_of(delivery.developers,
                          [&](const auto& name) { return text::iequals(name, report.reviewer); })) {
    fail(ErrorKind::conflict, "{} wrote this change, so its QA is not independent. Ask another reviewer.",
         report.reviewer);
  }
  delivery.qa = report;
  if (report.verdict == QaVerdict::pass) {
    delivery.stage = delivery.merged() ? Stage::awaiting_acceptance : Stage::qa_passed;
    return;
  }
  delivery.stage = Stage::repair_required;
  delivery.repair = fmt::format("QA gave {}: {}", name_of(report.verdict), report.summary);
  for (const auto& defect : report.defects) delivery.repair += "\n- " + defect;
  if (delivery.merged() && report.verdict == QaVerdict::fail) reopen_for_repair(delivery, delivery.repair);
}

void require_submittable(const Delivery& delivery, const Revision& current) {
  require_stage(delivery, {Stage::qa_passed}, "submit");
  if (delivery.revision == current) return;
  fail(ErrorKind::conflict,
       "the commit or the ticket changed after QA passed. Get new QA: `countersign run {} --resume`.",
       typed_id(delivery.ticket));
}

void submit(Delivery& delivery, const Revision& current, const Submission& pull) {
  require_submittable(delivery, current);
  if (pull.head != current.head) {
    fail(ErrorKind::conflict, "GitHub shows {} on {}, but QA passed {}. Try again in a moment.", short_sha(pull.head),
         pull.url, short_sha(current.head));
  }
  delivery.stage = Stage::submitted;
  observe(delivery, pull);
}

void observe(Delivery& delivery, const Submission& pull) {
  require_idle(delivery);
  delivery.pull = pull;
  if (delivery.stage > Stage::submitted) return;
  const bool passed = delivery.qa && delivery.qa->verdict == QaVerdict::pass && delivery.qa->revision.head == pull.head;
  const bool in_qa = delivery.stage == Stage::reviewable && delivery.revision && delivery.revision->head == pull.head;
  if (!pull.open && !pull.merge_commit) {
    reopen_for_repair(delivery, fmt::format("{} was closed without a merge.", pull.url));
  } else if (delivery.merged() && passed) {
    delivery.revision = delivery.qa->revision;
    delivery.stage = Stage::awaiting_acceptance;
  } else if (!passed && (delivery.merged() ? !in_qa : delivery.stage == Stage::submitted)) {
    delivery.revision.reset();
    delivery.stage = Stage::claimed;
  }
}

void accept(Delivery& delivery, const std::string& contract, const std::string& evidence) {
  require_stage(delivery, {Stage::awaiting_acceptance}, "accept");
  if (!delivery.revision || delivery.revision->contract != contract) {
    fail(ErrorKind::conflict,
         "the scope or the commands of {} changed after QA. Restore them, or reopen the work with `countersign "
         "delivery acceptance-failed {} --evidence TEXT`.",
         delivery.ticket, typed_id(delivery.ticket));
  }
  delivery.acceptance = checked_evidence(evidence);
  delivery.stage = Stage::ready_for_closure;
}

void fail_acceptance(Delivery& delivery, const std::string& evidence) {
  require_idle(delivery);
  if (!delivery.merged() || delivery.stage == Stage::closed) require_stage(delivery, {}, "fail acceptance");
  reopen_for_repair(delivery, "The merged change failed acceptance: " + checked_evidence(evidence));
}

void close(Delivery& delivery, const std::string& evidence) {
  require_stage(delivery, {Stage::ready_for_closure}, "close");
  std::string closure = checked_evidence(evidence);
  if (text::iequals(closure, delivery.acceptance)) {
    fail(ErrorKind::conflict,
         "that is the acceptance evidence again. Closure needs its own: say why nothing is left to do.");
  }
  delivery.closure = std::move(closure);
  delivery.stage = Stage::closed;
}

std::string next_step(const Delivery& delivery) {
  const std::string id = typed_id(delivery.ticket);
  if (delivery.dispatch && delivery.in_flight()) {
    const Dispatch& dispatch = *delivery.dispatch;
    return fmt::format(
        "The {} dispatch of {} at {}{} is running, or its fate is unknown. Once you know that it stopped: "
        "`countersign delivery dispatch-stop {} --attempt {} --evidence TEXT`.",
        name_of(dispatch.duty), dispatch.agent, format_time(dispatch.at),
        dispatch.process.empty() ? "" : fmt::format(" ({})", dispatch.process), id, dispatch.attempt);
  }
  switch (delivery.stage) {
    case Stage::repair_required:
      if (delivery.qa && delivery.qa->verdict == QaVerdict::blocked) {
        return fmt::format(
            "Commit a repair in the worktree and run `countersign run {0} --resume`, or judge it yourself: "
            "`countersign delivery handoff {0}`, then `countersign delivery qa {0} --report FILE`.",
            id);
      }
      return fmt::format(
          "Commit a repair in the worktree and run `countersign run {} --resume`, or add --rework to have the "
          "developer do it.",
          id);
    case Stage::submitted:
      return fmt::format("A person merges {}; then run `countersign delivery sync {}`.",
                         delivery.pull ? delivery.pull->url : "the pull request", id);
    case Stage::awaiting_acceptance:
      return fmt::format(
          "Try the merged change, then run `countersign delivery accept {0} --evidence TEXT` or `countersign delivery "
          "acceptance-failed {0} --evidence TEXT`.",
          id);
    case Stage::ready_for_closure:
      return fmt::format("Close it with `countersign delivery close {} --evidence TEXT`.", id);
    case Stage::closed:
      return "Nothing is left to do.";
    default:
      return fmt::format("Continue with `countersign run {} --resume`.", id);
  }
}

}  // namespace cs::tickets
