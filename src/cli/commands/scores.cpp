#include "cli/command.hpp"
#include "cli/scores_json.hpp"
#include "report/scores_text.hpp"
#include "steps/session.hpp"
#include "store/state_store.hpp"
#include "sys/clock.hpp"

namespace cs::cli {
namespace {

Exit run_scores(const Arguments& arguments) {
  steps::Session session(arguments.repo(), true);
  std::optional<RepoName> only;
  if (const auto typed = arguments.text("in")) session.require_served(only.emplace(parse_repo(*typed)));
  const auto rows = report::agent_rows(session.store().read(), session.config(), sys::now(), only);
  arguments.print(report::scores_table(rows), json::object({{"agents", agents_json(rows)}}));
  return Exit::done;
}

}  // namespace

void add_scores(CommandTable& table) {
  table.push_back({.name = "scores",
                   .summary = "Show each agent's score, its four terms and its breaker",
                   .options = {repo_option(), {"in", "OWNER/NAME", "In a hub, count only this repository's work"}},
                   .example = "countersign scores --format json",
                   .run = run_scores});
}

}  // namespace cs::cli
