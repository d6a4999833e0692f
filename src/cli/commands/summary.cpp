#include "steps/summary.hpp"

#include "cli/command.hpp"
#include "cli/scores_json.hpp"
#include "report/summary.hpp"
#include "steps/announce.hpp"
#include "store/state_store.hpp"
#include "sys/clock.hpp"

namespace cs::cli {
namespace {

json::Value summary_as_json(const steps::SummaryResult& result, const State& state, const Config& config) {
  const auto now = sys::now();
  auto waiting = json::array();
  for (const auto& [subject, status] : report::waiting_on_people(state)) {
    waiting.push(json::object({{"repo", subject.repo},
                               {"pr", subject.number},
                               {"phase", status.phase},
                               {"reason", status.reason},
                               {"since", status.since}}));
  }
  const auto merge_json = [](const Merge& merge) {
    return json::object({{"repo", merge.subject.repo},
                         {"pr", merge.subject.number},
                         {"lead_seconds", merge.lead_time.count()},
                         {"cost_usd", merge.cost_usd}});
  };
  return json::object(
      {{"day", format_day(now)},
       {"published", result.published},
       {"issue", result.issue == 0 ? json::Value() : result.issue},
       {"waiting", std::move(waiting)},
       {"agents", agents_json(report::agent_rows(state, config, now))},
       {"merges", json::array_of(report::merges_since(state, now - report::summary_period).merges, merge_json)},
       {"spent_today_usd", totals_on(state, now).spent_usd},
       {"markdown", result.markdown}});
}

Exit run_summary(const Arguments& arguments) {
  steps::Session session(arguments.repo(), arguments.dry_run());
  const auto result = steps::publish_summary(session);
  arguments.print(result.markdown, summary_as_json(result, session.store().read(), session.config()));
  steps::announce(session);
  return Exit::done;
}

}  // namespace

void add_summary(CommandTable& table) {
  table.push_back({.name = "summary",
                   .summary = "Print the daily summary and, once a day, publish it",
                   .options = {repo_option()},
                   .writes = true,
                   .example = "countersign summary --dry-run",
                   .run = run_summary});
}

}  // namespace cs::cli
