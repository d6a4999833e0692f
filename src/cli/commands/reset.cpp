#include "cli/command.hpp"
#include "core/breaker.hpp"
#include "core/leases.hpp"
#include "core/scores.hpp"
#include "core/text.hpp"
#include "steps/scoring.hpp"
#include "steps/session.hpp"
#include "sys/clock.hpp"

namespace cs::cli {
namespace {

Exit reset_pull_budget(steps::Session& session, const Arguments& arguments, int number) {
  const auto typed = arguments.text("in");
  const Subject subject{typed ? parse_repo(*typed) : session.home(), number};
  session.require_served(subject.repo);
  bool known = false;
  session.store().update(fmt::format("Reset the budget of {}", subject),
                         [&](State& state) { known = reset_budget(state, subject); });
  const auto done = fmt::format("{} {} a fresh budget. It goes on at its next event, or at `countersign reconcile`.",
                                subject, arguments.dry_run() ? "would have" : "has");
  arguments.print(known ? done : fmt::format("Nothing has been spent on {}.", subject),
                  json::object({{"pr", number}, {"reset", known}}));
  return Exit::done;
}

Exit reset_breakers(steps::Session& session, const Arguments& arguments) {
  const auto& config = session.config();
  auto agents = known_agents(session.store().read(), config);
  if (const auto typed = arguments.text("agent")) {
    const auto agent = parse_agent(*typed);
    if (!session.store().read().agents.contains(agent)) config.agent(agent);
    agents = {agent};
  }
  const auto now = sys::now();
  std::vector<std::string> cleared;
  const auto clear = [&](State& state) {
    cleared.clear();
    for (const auto& agent : agents) {
      if (reset_breaker(state, agent, now)) cleared.push_back(agent.str());
    }
  };
  session.store().update("Reset breakers", clear, steps::state_pages(config, now));
  const auto done = fmt::format("{} the breaker of {}. Scores stay as they are.",
                                arguments.dry_run() ? "Would close" : "Closed", text::join(cleared, " and "));
  arguments.print(cleared.empty() ? "There was nothing to reset." : done, json::object({{"reset", cleared}}));
  return Exit::done;
}

Exit run_reset(const Arguments& arguments) {
  const auto number = arguments.positive("pr");
  if (number && arguments.has("agent")) fail(ErrorKind::invalid, "Give --agent or --pr, not both.");
  if (!number && arguments.has("in"))
    fail(ErrorKind::invalid, "--in goes with --pr; breakers are shared by all repositories.");
  steps::Session session(arguments.repo(), arguments.dry_run());
  return number ? reset_pull_budget(session, arguments, *number) : reset_breakers(session, arguments);
}

}  // namespace

void add_reset(CommandTable& table) {
  table.push_back({.name = "reset",
                   .summary = "Close an agent's breaker, or give a pull request a fresh budget",
                   .options = {{"agent", "NAME", "The agent whose breaker to close (default: every agent)"},
                               {"pr", "N", "The pull request or issue whose budget and attempts start again"},
                               {"in", "OWNER/NAME", "In a hub, the repository that holds it"},
                               repo_option()},
                   .writes = true,
                   .example = "countersign reset --agent claude",
                   .run = run_reset});
}

}  // namespace cs::cli
