#include "report/scoreboard.hpp"

#include <algorithm>
#include <functional>

#include "core/embedded.hpp"
#include "core/markdown.hpp"
#include "core/text.hpp"
#include "report/chart.hpp"
#include "report/scores_text.hpp"

namespace cs::report {
namespace scoreboard {
namespace {

using markdown::html;
using std::chrono::days;

constexpr int shortest_span_days = 7;
constexpr int tile_days = 30;

struct Board {
  const State& state;
  Time now;
  std::vector<AgentRow> agents;
  std::vector<Time> span;  // one time in each day shown, oldest first
};

Board board_of(const State& state, const Config& config, Time now) {
  auto first = format_day(now);
  if (!state.days.empty()) first = std::min(first, state.days.begin()->first);
  for (const auto& entry : state.agents) {
    if (!entry.second.history.empty()) first = std::min(first, entry.second.history.begin()->first);
  }
  Board board{state, now, agent_rows(state, config, now), {}};
  for (int back = history_days - 1; back >= 0; --back) {
    if (back < shortest_span_days || format_day(now - days(back - 1)) >= first) board.span.push_back(now - days(back));
  }
  return board;
}

std::string short_date(Time time) {
  constexpr std::string_view months = "JanFebMarAprMayJunJulAugSepOctNovDec";
  const std::chrono::year_month_day date(std::chrono::floor<days>(time));
  return fmt::format("{} {}", unsigned(date.day()), months.substr(3 * (unsigned(date.month()) - 1), 3));
}

std::string clock_time(Time time) { return format_time(time).substr(11, 5); }
std::string full_time(Time time) { return format_day(time) + " " + clock_time(time); }

Frame over_days(const Board& board, std::string description) {
  const auto& span = board.span;
  return {std::move(description),
          {short_date(span.front()), short_date(span[span.size() / 2]), short_date(span.back())}};
}

template <class Term>
Series history_of(const Board& board, std::size_t agent, Term term) {
  Series series{board.agents[agent].name.str(), agent, {}};
  for (const auto day : board.span) {
    series.values.push_back(std::invoke(term, terms_on(board.state, board.agents[agent].name, format_day(day))));
  }
  return series;
}

std::vector<Series> score_histories(const Board& board) {
  std::vector<Series> series;
  for (std::size_t i = 0; i < board.agents.size(); ++i) series.push_back(history_of(board, i, score_value));
  return series;
}

std::string card(std::string_view title, std::string_view aside, std::string_view body) {
  return fmt::format(R"(<section><div class="head"><h2>{}</h2><small class="legend">{}</small></div>{}</section>)",
                     title, aside, body);
}

std::string nothing_yet(std::string_view text) { return fmt::format(R"(<p class="empty">{}</p>)", text); }

std::string keyed(std::string_view colour, std::string_view name) {
  return fmt::format(R"(<span><i class="dot {}"></i>{}</span>)", colour, html(name));
}

std::string agent_legend(const Board& board) {
  std::string legend;
  for (std::size_t i = 0; i < board.agents.size(); ++i) legend += keyed(colour_class(i), board.agents[i].name.str());
  return legend;
}

// `pill`, `body` and `aside` are HTML.
std::string list_row(std::string_view tone, std::string_view pill, std::string_view body, std::string_view aside) {
  return fmt::format(R"(<li><span class="pill {}">{}</span><div>{}</div><small>{}</small></li>)", tone, pill, body,
                     aside);
}

std::string folded_list(std::string_view kind, const std::vector<std::string>& rows, std::size_t shown) {
  const auto list = [&](std::span<const std::string> part) {
    return fmt::format(R"(<ul class="rows {}">{}</ul>)", kind, text::join(part, "\n"));
  };
  if (rows.size() <= shown) return list(rows);
  return fmt::format("{}<details><summary>{} more</summary>{}</details>", list(std::span(rows).first(shown)),
                     rows.size() - shown, list(std::span(rows).subspan(shown)));
}

std::string tiles(const Board& board) {
  const auto tile = [](std::string_view label, std::string_view value, std::string_view note) {
    return fmt::format(R"(<div class="tile"><small>{}</small><b>{}</b><small>{}</small></div>)", label, value, note);
  };
  const auto pulls = open_pull_rows(board.state);
  const auto waiting = waiting_on_people(board.state).size();
  const auto totals = totals_since(board.state, board.now - days(tile_days - 1));
  const auto stats = merges_since(board.state, board.now - days(tile_days));
  return tile("Waiting on a person", std::to_string(waiting), fmt::format("of {} open", pulls.size())) +
         tile("Merged", std::to_string(totals.merged), "last 30 days") +
         tile("Median lead time", stats.median_lead_time ? format_duration(*stats.median_lead_time) : "–",
              "last 30 days") +
         tile("Spent", text::dollars(totals.spent_usd), "last 30 days");
}

std::string_view tone_of(Phase phase) {
  if (phase == Phase::needs_person) return "bad";
  if (phase == Phase::approved || phase == Phase::merge) return "good";
  return waits_on_person(phase) ? "warn" : "quiet";
}

std::string pulls(const Board& board) {
  std::vector<std::string> rows;
  std::size_t shown = 0;
  for (const auto& [subject, status] : open_pull_rows(board.state)) {
    const auto number = board.state.repos.size() > 1 ? fmt::to_string(subject) : fmt::format("#{}", subject.number);
    auto name = fmt::format(R"(<b>{}</b> <span class="quiet">{}</span>)", html(status.title), html(number));
    if (status.url.starts_with("https://") || status.url.starts_with("http://")) {
      name = fmt::format(R"(<a href="{}">{}</a>)", html(status.url), name);
    }
    rows.push_back(list_row(tone_of(status.phase), phase_label(status.phase),
                            fmt::format("{}<p>{}</p>", name, html(status.reason)),
                            format_duration(std::max(Seconds(0), board.now - status.since))));
    shown += waits_on_person(status.phase) ? 1 : 0;
  }
  if (rows.empty()) return card("Open pull requests", "", nothing_yet("Nothing is open."));
  return card("Open pull requests", "time in this phase", folded_list("", rows, std::max<std::size_t>(shown, 6)));
}

std::string agent_panel(const Board& board, std::size_t index) {
  const auto& row = board.agents[index];
  const auto term = [&](std::string_view name, double ScoreTerms::*member, const std::string& sample) {
    return fmt::format(R"(<div class="term"><span>{}<small>{}% · {}</small></span>{}<b>{:.2f}</b></div>)", name,
                       score_weights.*member, sample, sparkline(history_of(board, index, member)),
                       row.score.terms.*member);
  };
  const auto pulls = text::count(row.score.pulls, "pull request");
  const auto breaker =
      fmt::format(R"(<span class="pill {}">Breaker {}</span>)", row.breaker == BreakerState::stopped ? "bad" : "warn",
                  row.breaker == BreakerState::trial ? "on trial" : name_of(row.breaker));
  return fmt::format(
      R"(<div class="agent"><div class="head"><span><b>{}</b><b class="score">{:.1f}</b> <small>{} in 7 days</small></span>)"
      R"({}</div>{}{}{}{}{}</div>)",
      keyed(colour_class(index), row.name.str()), row.score.value, signed_change(row.over_week),
      row.breaker == BreakerState::closed ? "" : breaker,
      row.trouble ? fmt::format(R"(<p class="warn">{}</p>)", html(*row.trouble)) : "",
      term("Builds pass", &ScoreTerms::build,
           fmt::format("{} of {}", row.score.passed, text::count(row.score.builds, "build"))),
      term("Approved first time", &ScoreTerms::approval, pulls), term("Speed", &ScoreTerms::speed, pulls),
      term("Little rework", &ScoreTerms::rework, pulls));
}

std::string scores(const Board& board) {
  if (std::ranges::all_of(board.agents, [](const auto& row) { return row.score.builds + row.score.pulls == 0; })) {
    return card("Scores", "", nothing_yet("Every agent starts at 50. Its score moves with its first build."));
  }
  std::string panels;
  for (std::size_t i = 0; i < board.agents.size(); ++i) panels += agent_panel(board, i);
  return card("Scores", agent_legend(board),
              fmt::format(R"({}<div class="agents">{}</div>)",
                          score_lines(score_histories(board), over_days(board, "Each agent's score by day")), panels));
}

std::string daily_spend(const Board& board, const BudgetSettings& budget) {
  std::vector<Bar> bars;
  for (const auto day : board.span) {
    const auto totals = totals_on(board.state, day);
    bars.push_back({totals.spent_usd,
                    fmt::format("{}: {}, {}", short_date(day), text::dollars(totals.spent_usd),
                                text::count(totals.attempts, "attempt")),
                    "other"});
  }
  const bool spent = std::ranges::any_of(bars, [](const Bar& bar) { return bar.value > 0; });
  return card(
      "Spend per day", fmt::format("budget {} a day", text::dollars(budget.per_day)),
      spent ? dollar_bars(bars, over_days(board, "Dollars spent on each day")) : nothing_yet("Nothing spent yet."));
}

std::string merge_costs(const Board& board) {
  const auto& merges = board.state.merges;
  if (merges.empty()) return card("Cost per merge", "", nothing_yet("Nothing merged yet."));
  std::vector<Bar> bars;
  for (const auto& merge : merges) {
    const auto agent = std::ranges::find(board.agents, merge.agent, &AgentRow::name);
    bars.push_back({merge.cost_usd, fmt::format("{} {}: {}", merge.subject, merge.title, text::dollars(merge.cost_usd)),
                    agent == board.agents.end() ? "other" : colour_class(agent - board.agents.begin())});
  }
  std::string legend;
  for (std::size_t i = 0; i < board.agents.size(); ++i) {
    const auto& row = board.agents[i];
    if (!row.cost_per_merge) continue;
    legend += keyed(colour_class(i), fmt::format("{}: mean {}", row.name, text::dollars(*row.cost_per_merge)));
  }
  if (std::ranges::find(bars, "other", &Bar::colour_class) != bars.end()) legend += keyed("other", "people");
  return card("Cost per merge", legend,
              dollar_bars(bars, {"Dollars spent on each merged pull request",
                                 {short_date(merges.front().at), short_date(merges.back().at)}}));
}

std::string reviewers(const Board& board) {
  std::string body;
  for (const auto& row : board.agents) {
    const double total = row.blockers_fixed + row.blockers_dismissed;
    if (total == 0) continue;
    body +=
        fmt::format(R"(<div class="split-label"><b>{0}</b><small>{1} fixed, {2} dismissed</small></div>)"
                    R"(<svg class="split" aria-hidden="true"><rect class="other" width="100%" height="10" rx="2"/>)"
                    R"(<rect class="good" width="{3:.1f}%" height="10" rx="2"/></svg>)",
                    html(row.name.str()), row.blockers_fixed, row.blockers_dismissed, 100 * row.blockers_fixed / total);
  }
  if (body.empty()) return card("Reviewers’ blockers", "", nothing_yet("None has been fixed or dismissed yet."));
  return card("Reviewers’ blockers", keyed("good", "fixed") + keyed("other", "dismissed"), body);
}

std::string breakers(const Board& board) {
  constexpr auto labels = std::to_array<std::string_view>({"Opened", "Stopped", "Closed", "Reset"});
  constexpr auto tones = std::to_array<std::string_view>({"warn", "bad", "good", "quiet"});
  std::vector<std::string> rows;
  for (const auto& event : board.state.breaker_history) {
    const auto change = static_cast<std::size_t>(event.change);
    const auto error = event.error.empty() ? "" : fmt::format("<p><code>{}</code></p>", html(event.error));
    rows.push_back(list_row(tones.at(change), labels.at(change),
                            fmt::format("<b>{}</b>{}", html(event.agent.str()), error),
                            fmt::format("{}, {}", short_date(event.at), clock_time(event.at))));
  }
  std::ranges::reverse(rows);
  return card("Breaker history", "",
              rows.empty() ? nothing_yet("No breaker has tripped.") : folded_list("events", rows, 4));
}

std::string repositories(const Board& board) {
  if (board.state.repos.size() < 2) return "";
  std::string table = "<tr><th>Repository<th>Open<th>Merged<th>Spent";
  for (const auto& row : board.agents) table += "<th>" + html(row.name.str());
  for (const auto& [repo, record] : board.state.repos) {
    table += fmt::format("\n<tr><td>{}<td>{}<td>{}<td>{}", html(repo.str()), open_pulls(board.state, repo).size(),
                         record.totals.merged, text::dollars(record.totals.spent_usd));
    for (const auto& row : board.agents) {
      const auto score = score_of(board.state, row.name, repo);
      table += score.builds + score.pulls == 0 ? "<td>–" : fmt::format("<td>{:.1f}", score.value);
    }
  }
  return card("Repositories", "totals and scores",
              fmt::format(R"(<div class="scroll"><table>{}</table></div>)", table));
}

}  // namespace
}  // namespace scoreboard

std::string scoreboard_html(const State& state, const Config& config, std::string_view title, Time now) {
  const auto board = scoreboard::board_of(state, config, now);
  return text::fill(embedded("report/page.html"), {{"title", markdown::html(title)},
                                                   {"time", scoreboard::full_time(now)},
                                                   {"chart_style", embedded("report/chart.css")},
                                                   {"page_style", embedded("report/page.css")},
                                                   {"tiles", scoreboard::tiles(board)},
                                                   {"pulls", scoreboard::pulls(board)},
                                                   {"scores", scoreboard::scores(board)},
                                                   {"daily_spend", scoreboard::daily_spend(board, config.budget)},
                                                   {"merge_costs", scoreboard::merge_costs(board)},
                                                   {"reviewers", scoreboard::reviewers(board)},
                                                   {"breakers", scoreboard::breakers(board)},
                                                   {"repositories", scoreboard::repositories(board)}});
}

std::string branch_readme(const State& state, const Config& config, Time now) {
  return text::fill(embedded("report/branch_readme.md"), {{"time", scoreboard::full_time(now)},
                                                          {"scores", scores_markdown(agent_rows(state, config, now))}});
}

std::string score_chart_svg(const State& state, const Config& config, Time now) {
  const auto board = scoreboard::board_of(state, config, now);
  return score_lines_file(scoreboard::score_histories(board),
                          scoreboard::over_days(board, "Each agent's score by day"));
}

}  // namespace cs::report
