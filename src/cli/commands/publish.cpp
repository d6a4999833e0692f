#include "steps/publish.hpp"

#include "cli/command.hpp"
#include "core/markdown.hpp"
#include "sys/console.hpp"
#include "sys/env.hpp"

namespace cs::cli {
namespace {

Exit run_publish(const Arguments& arguments) {
  steps::Session session(arguments.repo(), arguments.dry_run());
  const auto report = steps::publish(session, arguments.operands.at(0));
  sys::add_step_summary(markdown::prose(report.text));
  arguments.print(report.text, json::object({{"outcome", report.outcome},
                                             {"text", report.text},
                                             {"pr", report.pull == 0 ? json::Value() : report.pull},
                                             {"commit", report.commit.empty() ? json::Value() : report.commit}}));
  // Settled work is this job's success: a red run would mail its owner about what is being handled.
  return report.outcome == WorkOutcome::published || sys::in_actions() ? Exit::done : Exit::no;
}

}  // namespace

void add_publish(CommandTable& table) {
  table.push_back({.name = "publish",
                   .summary = "Check what `work` made, push it as one commit, and settle the claim",
                   .operands = {"LEASE"},
                   .options = {repo_option()},
                   .writes = true,
                   .example = "countersign publish 3f9c2a7be1d04c580",
                   .run = run_publish});
}

}  // namespace cs::cli
