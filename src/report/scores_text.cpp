#include "report/scores_text.hpp"

#include <algorithm>

#include "core/markdown.hpp"
#include "core/text.hpp"

namespace cs::report {
namespace {

using ScoreCells = std::vector<std::string>;

const ScoreCells score_headings = {"Agent",  "Score",  "Build", "Approval", "Speed",
                                   "Rework", "Builds", "PRs",   "Breaker"};

ScoreCells score_cells(const AgentRow& row) {
  const auto term = [](double value) { return fmt::format("{:.2f}", value); };
  const auto& score = row.score;
  return {row.name.str(),
          fmt::format("{:.1f}", score.value),
          term(score.terms.build),
          term(score.terms.approval),
          term(score.terms.speed),
          term(score.terms.rework),
          fmt::format("{}/{}", score.passed, score.builds),
          std::to_string(score.pulls),
          std::string(name_of(row.breaker))};
}

// What is kept outside the score; empty where there is nothing.
std::string beside_the_score(const AgentRow& row) {
  std::vector<std::string> facts;
  if (row.cost_per_merge) facts.push_back(fmt::format("{} per merged PR", text::dollars(*row.cost_per_merge)));
  if (row.blockers_fixed + row.blockers_dismissed > 0) {
    facts.push_back(fmt::format("as a reviewer, {} fixed and {} dismissed", text::count(row.blockers_fixed, "blocker"),
                                row.blockers_dismissed));
  }
  return text::join(facts, "; ");
}

}  // namespace

std::string scores_table(const std::vector<AgentRow>& rows) {
  std::vector<ScoreCells> table = {score_headings};
  for (const auto& row : rows) table.push_back(score_cells(row));
  std::vector<std::size_t> widths(score_headings.size());
  for (const auto& cells : table) {
    for (std::size_t i = 0; i < cells.size(); ++i) widths[i] = std::max(widths[i], cells[i].size());
  }
  std::string out;
  for (const auto& cells : table) {
    out += fmt::format("{:<{}}", cells.front(), widths.front());
    for (std::size_t i = 1; i + 1 < cells.size(); ++i) out += fmt::format("  {:>{}}", cells[i], widths[i]);
    out += fmt::format("  {}\n", cells.back());
  }
  std::string notes;
  for (const auto& row : rows) {
    if (const auto facts = beside_the_score(row); !facts.empty()) notes += fmt::format("{}: {}.\n", row.name, facts);
    if (row.trouble) notes += *row.trouble + "\n";
  }
  return notes.empty() ? out : out + "\n" + notes;
}

std::string scores_text(const State& state, const Config& config, Time now) {
  std::vector<std::string> lines;
  for (const auto& row : agent_rows(state, config, now)) {
    lines.push_back(fmt::format("{}: {:.1f} ({}), {} of {} passed, {}", row.name, row.score.value,
                                signed_change(row.since_yesterday), row.score.passed,
                                text::count(row.score.builds, "build"), text::count(row.score.pulls, "PR")));
    if (row.trouble) lines.push_back(*row.trouble);
  }
  return text::join(lines, "\n");
}

std::string scores_markdown(const std::vector<AgentRow>& rows) {
  const auto line = [](ScoreCells cells, std::string change) {
    cells.insert(cells.begin() + 2, std::move(change));
    return fmt::format("| {} |\n", text::join(cells, " | "));
  };
  std::string out = line(score_headings, "Since yesterday") + "|---|--:|--:|--:|--:|--:|--:|--:|--:|---|\n";
  std::string notes;
  for (const auto& row : rows) {
    auto cells = score_cells(row);
    cells[0] = markdown::escape(cells[0]);
    cells[1] = "**" + cells[1] + "**";
    if (row.trouble) notes += fmt::format("- {}\n", markdown::prose(text::one_line(*row.trouble)));
    if (const auto facts = beside_the_score(row); !facts.empty()) notes += fmt::format("- {}: {}.\n", cells[0], facts);
    out += line(std::move(cells), signed_change(row.since_yesterday));
  }
  return notes.empty() ? out : out + "\n" + notes;
}

}  // namespace cs::report
