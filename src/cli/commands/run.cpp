#include "steps/tickets/run.hpp"

#include "board/delivery_format.hpp"
#include "cli/board_options.hpp"
#include "codec/review.hpp"
#include "core/text.hpp"

namespace cs::cli {
namespace {

using steps::runner::Ending;

std::string run_report_text(const steps::runner::RunReport& report, const steps::runner::RunOptions& options) {
  const auto& job = report.job;
  std::string shown = fmt::format("{}  {}\n", job.ticket.id, text::one_line(job.ticket.name));
  shown += labelled_row("status", job.issue ? "" : name_of(job.ticket.status));
  shown += labelled_row("dev", tickets::describe(job.roles.dev));
  shown += labelled_row("reviewer", tickets::describe(job.roles.reviewer));
  shown += labelled_row("tests", text::join(job.checks(), "; "));
  shown += labelled_row("merge", job.project.guarded  ? "by a person (guarded delivery)"
                                 : options.auto_merge ? "automatic, once approved and green"
                                                      : "by a person");
  shown += labelled_row("worktree", report.worktree.string());
  shown += labelled_row("branch", report.branch);
  shown += labelled_row("PR", report.pull_url);
  for (const auto& finding : report.findings) {
    shown += fmt::format("\n{} {} at {}:{}: {}\n{}\n", name_of(finding.severity), finding.id, finding.path,
                         finding.line, finding.title, finding.body);
  }
  return fmt::format("{}\n{}", shown, report.outcome.reason);
}

json::Value run_report_json(const steps::runner::RunReport& report) {
  const auto& job = report.job;
  const auto findings = json::array_of(report.findings, [](const Finding& finding) { return to_json(finding); });
  return json::object({{"id", job.ticket.id},
                       {"outcome", report.outcome.ending},
                       {"reason", report.outcome.reason},
                       {"refusals", job.refusals},
                       {"status", job.ticket.status},
                       {"dev", role_json(job.roles.dev)},
                       {"reviewer", role_json(job.roles.reviewer)},
                       {"checks", job.checks()},
                       {"guarded", job.project.guarded},
                       {"worktree", report.worktree.string()},
                       {"branch", report.branch},
                       {"pr", report.pull == 0 ? json::Value() : json::Value(report.pull)},
                       {"pr_url", report.pull == 0 ? json::Value() : json::Value(report.pull_url)},
                       {"head", report.head.empty() ? json::Value() : json::Value(report.head)},
                       {"findings", findings},
                       {"delivery", report.delivery ? board::to_json(*report.delivery) : json::Value()}});
}

Exit run_one_ticket(const Arguments& arguments) {
  const auto timeout = arguments.positive("timeout");
  const steps::runner::RunOptions options{
      .start = arguments.has("resume") ? tickets::Start::resume : tickets::Start::fresh,
      .dry_run = arguments.dry_run(),
      .auto_merge = arguments.has("auto-merge"),
      .rework = arguments.has("rework"),
      .timeout = timeout ? std::optional(Seconds(*timeout)) : std::nullopt,
      .claude_flags = arguments.all("claude-flag"),
      .codex_flags = arguments.all("codex-flag")};
  const auto report = steps::runner::run_ticket(board_location(arguments), arguments.operands.at(0), options);
  arguments.print(run_report_text(report, options), run_report_json(report));
  if (report.outcome.ending == Ending::unfinished) return Exit::unfinished;
  return report.outcome.ending <= Ending::submitted ? Exit::done : Exit::no;
}

}  // namespace

void add_run(CommandTable& table) {
  table.push_back({.name = "run",
                   .summary = "Take a ticket, or an issue as '#42', to a reviewed pull request",
                   .operands = {"ID"},
                   .options = with_board_options(
                       {{"auto-merge", "", "Once approved: test again, wait for CI, squash, archive, clean up"},
                        {"rework", "", "Have the developer repair what the review or CI finds, up to the cap"},
                        {"resume", "", "Continue a ticket that is in progress or in review"},
                        {"timeout", "SECONDS", "The limit of each stage (default: work.timeout_minutes, 1800 s)"},
                        {"claude-flag", "FLAG", "Passed on to claude as it is", true},
                        {"codex-flag", "FLAG", "Passed on to codex exec as it is", true}}),
                   .writes = true,
                   .example = "countersign run T-042 --rework --auto-merge",
                   .run = run_one_ticket});
}

}  // namespace cs::cli
