#include "cli/pass_output.hpp"
#include "core/text.hpp"

namespace cs::cli {
namespace {

Exit run_reconcile(const Arguments& arguments) {
  steps::Session session(arguments.repo(), arguments.dry_run());
  const auto report = steps::Pass(session).run([&](steps::Pass& pass) { steps::reconcile(session, pass); });
  return print_pass(arguments, report, fmt::format("Looked at {}.", text::count(report.pulls.size(), "pull request")),
                    json::object());
}

}  // namespace

void add_reconcile(CommandTable& table) {
  table.push_back({.name = "reconcile",
                   .summary = "Look at every open pull request: record outcomes, review, merge and start due work",
                   .options = {repo_option()},
                   .writes = true,
                   .example = "countersign reconcile --dry-run",
                   .run = run_reconcile});
}

}  // namespace cs::cli
