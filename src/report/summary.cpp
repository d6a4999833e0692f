#include "report/summary.hpp"

#include <algorithm>

#include "core/markdown.hpp"
#include "core/text.hpp"
#include "report/scores_text.hpp"

namespace cs::report {
namespace {

// With every list at its longest, an issue's body stays under GitHub's limit.
constexpr std::size_t summary_items = 25;
constexpr std::size_t phone_items = 5;

std::string summary_list(std::vector<std::string> items, std::size_t most) {
  if (items.size() > most) {
    const auto more = items.size() - most;
    items.resize(most);
    items.push_back(fmt::format("and {} more", more));
  }
  std::string list;
  for (const auto& item : items) list += fmt::format("- {}\n", item);
  return list;
}

std::string merges_sentence(const MergeStats& stats) {
  if (!stats.median_lead_time) return "Nothing merged in the last 24 hours.";
  return fmt::format("{} merged in the last 24 hours. Median lead time {}; {} each on average.",
                     text::count(stats.merges.size(), "pull request"), format_duration(*stats.median_lead_time),
                     text::dollars(stats.mean_cost.value_or(0)));
}

std::string spend_sentence(const State& state, const Config& config, Time now) {
  return fmt::format("Spent {} yesterday and {} so far today, of {} a day; {} in the last 7 days.",
                     text::dollars(totals_on(state, now - std::chrono::days(1)).spent_usd),
                     text::dollars(totals_on(state, now).spent_usd), text::dollars(config.budget.per_day),
                     text::dollars(totals_since(state, now - std::chrono::days(6)).spent_usd));
}

std::string waiting_section(const State& state, Time now) {
  std::vector<std::string> items;
  for (const auto& [subject, status] : waiting_on_people(state)) {
    items.push_back(fmt::format("{} {}<br>**{}** for {}. {}", subject, markdown::escape(status.title),
                                phase_label(status.phase), format_duration(std::max(Seconds(0), now - status.since)),
                                markdown::escape(text::clip(status.reason, 300))));
  }
  for (const auto& issue : stopped_issues(state)) {
    items.push_back(fmt::format("{}<br>**Work on this issue stopped.** {}", issue,
                                markdown::escape(text::clip(record_of(state, issue).work.question->text, 300))));
  }
  return items.empty() ? "Nothing.\n" : summary_list(items, summary_items);
}

std::string merged_section(const State& state, Time now) {
  const auto stats = merges_since(state, now - summary_period);
  std::vector<std::string> items;
  items.reserve(stats.merges.size());
  for (const auto& merge : stats.merges) {
    items.push_back(fmt::format("{} {} ({}, {}, {})", merge.subject, markdown::escape(merge.title),
                                merge.agent.empty() ? "a person" : markdown::escape(merge.agent.str()),
                                format_duration(merge.lead_time), text::dollars(merge.cost_usd)));
  }
  return merges_sentence(stats) + (items.empty() ? "\n" : "\n\n") + summary_list(items, summary_items);
}

std::string breakers_section(const State& state, Time now) {
  std::vector<std::string> items;
  for (const auto& event : state.breaker_history) {
    if (event.at < now - summary_period) continue;
    items.push_back(fmt::format("{}: {} {}{}", format_time(event.at), markdown::escape(event.agent.str()),
                                name_of(event.change),
                                event.error.empty() ? "" : " on " + markdown::code(event.error)));
  }
  std::ranges::reverse(items);
  return items.empty() ? "No change in the last 24 hours.\n" : summary_list(items, summary_items);
}

std::string repositories_section(const State& state) {
  if (state.repos.size() < 2) return "";
  std::string out = "\n### Repositories\n\n| Repository | Open | Merged in all | Spent in all |\n|---|--:|--:|--:|\n";
  for (const auto& [repo, record] : state.repos) {
    out += fmt::format("| {} | {} | {} | {} |\n", markdown::escape(repo.str()), open_pulls(state, repo).size(),
                       record.totals.merged, text::dollars(record.totals.spent_usd));
  }
  return out;
}

}  // namespace

std::string summary_markdown(const State& state, const Config& config, Time now) {
  return fmt::format(
      "## countersign summary for {}\n\n### Waiting on a person\n\n{}\n### Scores\n\n{}\n### Merges\n\n{}\n"
      "### Spend\n\n{}\n\n### Breakers\n\n{}{}",
      format_day(now), waiting_section(state, now), scores_markdown(agent_rows(state, config, now)),
      merged_section(state, now), spend_sentence(state, config, now), breakers_section(state, now),
      repositories_section(state));
}

std::string summary_text(const State& state, const Config& config, Time now) {
  std::vector<std::string> items;
  for (const auto& [subject, status] : waiting_on_people(state)) {
    items.push_back(fmt::format("{} {} ({})", subject, status.title, text::lower(phase_label(status.phase))));
  }
  for (const auto& issue : stopped_issues(state))
    items.push_back(fmt::format("{} (work on this issue stopped)", issue));
  return fmt::format("{}\n{}\n{}\n{}\n\n{}",
                     items.empty() ? "Nothing waits on you." : "Waiting on you:", summary_list(items, phone_items),
                     merges_sentence(merges_since(state, now - summary_period)), spend_sentence(state, config, now),
                     scores_text(state, config, now));
}

}  // namespace cs::report
