#include "steps/claim.hpp"

#include "cli/command.hpp"
#include "sys/env.hpp"

namespace cs::cli {
namespace {

Exit run_claim(const Arguments& arguments) {
  const auto issue = arguments.positive("issue");
  const auto pull = arguments.positive("pr");
  if (issue.has_value() == pull.has_value()) fail(ErrorKind::invalid, "Pass either --issue N or --pr N.");
  steps::Session session(arguments.repo(), arguments.dry_run());
  const Subject subject{arguments.product().value_or(session.home()), issue ? *issue : *pull};
  session.require_served(subject.repo);

  const auto claimed = issue ? steps::route_issue(session, subject) : steps::claim_pull(session, subject);
  steps::hand_over(claimed.orders);
  auto text = (arguments.dry_run() ? "Dry run: " : "") + claimed.reason;
  const auto home = arguments.repo() ? fmt::format(" --repo {}", session.home()) : "";
  for (const auto& order : claimed.orders) {
    if (!sys::in_actions())
      text += fmt::format("\nNext: countersign work {0}{1}; countersign publish {0}{1}", order.lease, home);
  }
  arguments.print(text, json::object({{"reason", claimed.reason}, {"orders", steps::orders_to_json(claimed.orders)}}));
  return claimed.orders.empty() && !arguments.dry_run() ? Exit::no : Exit::done;
}

}  // namespace

void add_claim(CommandTable& table) {
  table.push_back({.name = "claim",
                   .summary = "Take the lease to implement an issue or rework a pull request",
                   .options = {{"issue", "N", "A labelled issue to implement"},
                               {"pr", "N", "A pull request to rework, or to review through a CLI"},
                               product_option(),
                               repo_option()},
                   .writes = true,
                   .example = "countersign claim --issue 42",
                   .run = run_claim});
}

}  // namespace cs::cli
