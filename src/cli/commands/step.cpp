#include "steps/step.hpp"

#include "cli/actions_event.hpp"
#include "cli/pass_output.hpp"
#include "github/credentials.hpp"
#include "sys/console.hpp"

namespace cs::cli {
namespace {

void set_pull_outputs(steps::Session& session, const steps::PassReport& report) {
  if (report.pulls.size() != 1) return;
  const auto& [pull, decision] = report.pulls.front();
  sys::set_step_output("phase", name_of(decision.phase));
  if (const auto* receipt = current_receipt(pull, session.policy(pull.subject.repo))) {
    sys::set_step_output("verdict", name_of(receipt->review.verdict));
  } else if (!report.reviews.empty()) {
    sys::set_step_output("verdict", name_of(Verdict::incomplete));
  }
}

Exit run_step(const Arguments& arguments) {
  const auto [name, payload] = actions_event();
  const auto event = read_event(name, payload.root());
  auto result = json::object({{"event", name}, {"step", event.step}, {"reason", event.reason}});

  // With no token, a dry run still says what the event calls for.
  if (event.step == StepKind::none || (arguments.dry_run() && !github::find_credentials())) {
    arguments.print(event.step == StepKind::none
                        ? "Nothing to do. " + event.reason
                        : fmt::format("{} The step is: {}.", event.reason, name_of(event.step)),
                    result);
    return Exit::done;
  }
  steps::Session session(std::nullopt, arguments.dry_run());
  const auto report = steps::step(session, event, payload.root());
  if (!arguments.dry_run()) set_pull_outputs(session, report);
  return print_pass(arguments, report, event.reason, std::move(result));
}

}  // namespace

void add_step(CommandTable& table) {
  table.push_back({.name = "step",
                   .summary = "Do what the current Actions event calls for",
                   .writes = true,
                   .example = "GITHUB_EVENT_NAME=pull_request GITHUB_EVENT_PATH=event.json countersign step --dry-run",
                   .run = run_step});
}

}  // namespace cs::cli
