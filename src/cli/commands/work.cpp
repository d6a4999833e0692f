#include "steps/work.hpp"

#include "cli/command.hpp"
#include "sys/env.hpp"

namespace cs::cli {
namespace {

Exit run_work(const Arguments& arguments) {
  steps::Session session(arguments.repo(), arguments.dry_run());
  const auto report = steps::work(session, arguments.operands.at(0));
  arguments.print(report.text, json::object({{"delivered", report.delivered},
                                             {"text", report.text},
                                             {"result_file", report.result_file},
                                             {"cost_usd", report.cost_usd}}));
  // In Actions the result of a failure must be uploaded too.
  return report.delivered || sys::in_actions() ? Exit::done : Exit::no;
}

}  // namespace

void add_work(CommandTable& table) {
  table.push_back({.name = "work",
                   .summary = "Run the agent and the tests for a claim; --dry-run prints the prompt",
                   .operands = {"LEASE"},
                   .options = {repo_option()},
                   .writes = true,
                   .example = "countersign work 3f9c2a7be1d04c580",
                   .run = run_work});
}

}  // namespace cs::cli
