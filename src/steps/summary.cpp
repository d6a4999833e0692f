#include "steps/summary.hpp"

#include "core/leases.hpp"
#include "github/summary_issue.hpp"
#include "report/scoreboard.hpp"
#include "report/summary.hpp"
#include "steps/scoring.hpp"
#include "sys/clock.hpp"
#include "sys/console.hpp"
#include "sys/env.hpp"
#include "sys/files.hpp"

namespace cs::steps {
namespace {

constexpr auto summary_lease = "summary";

// Two first runs at once would each open an issue.
bool claim_first_summary(Session& session, Time now) {
  const Claim wanted{.id = summary_lease,
                     .subject = {session.home(), 0},
                     .kind = LeaseKind::order,
                     .run = session.run(),
                     .duration = std::chrono::minutes(2),
                     .free = true};
  return session.store().update("Claim the first summary", [&](State& state) {
    if (state.summary_issue != 0 || held_lease(state, wanted.subject, wanted.id, now) != nullptr) return;
    claim(state, wanted, {}, now);
  });
}

}  // namespace

std::string report_page(Session& session) {
  const auto title = session.known_home().value_or(RepoName("Agents at work")).str();
  return report::scoreboard_html(session.store().read(), session.config(), title, sys::now());
}

SummaryResult publish_summary(Session& session) {
  const auto known = session.store().read();
  const auto& config = session.config();
  const auto now = sys::now();
  SummaryResult result{report::summary_markdown(known, config, now), false, known.summary_issue};
  sys::add_step_summary(result.markdown);
  if (session.dry_run()) return result;
  if (const auto folder = sys::env("RUNNER_TEMP"); folder && sys::in_actions()) {
    const auto path = sys::Path(*folder) / "report.html";
    sys::write_file(path, report_page(session));
    sys::set_step_output("report", path.string());
  }
  const auto today = format_day(now);
  if (known.summary_day >= today) return result;
  // Without GitHub there is no issue to write, and the day's summary is left for a run that can.
  if (session.known_home() && !github::find_credentials()) return result;

  // The issue comes first: writing it twice does no harm, whereas a day marked too early would be lost.
  std::optional<github::SummaryIssue> issue;
  if (session.known_home()) {
    if (known.summary_issue == 0 && !claim_first_summary(session, now)) {
      sys::progress("Another run is publishing the summary. If it failed, try again in two minutes.");
      return result;
    }
    issue = github::put_summary_issue(session.github(), session.home(), known.summary_issue, result.markdown);
    if (!issue) sys::progress("Issues are turned off in {}, so there is no summary issue.", session.home());
    result.issue = issue ? issue->number : 0;
  }
  const auto mark_day = [&](State& state) {
    if (state.summary_day >= today) return;
    if (const auto home = session.known_home()) free_lease(state, {*home, 0}, summary_lease);
    state.summary_day = today;
    state.summary_issue = result.issue;
    queue_summary(state.outbox, report::summary_text(state, config, now), issue ? issue->url : "", now);
  };
  result.published = session.store().update("Summarise " + today, mark_day, state_pages(config, now));
  return result;
}

}  // namespace cs::steps
