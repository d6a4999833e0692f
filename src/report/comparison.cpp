#include "report/comparison.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace cs::report {
namespace {

constexpr auto comparison_rows = std::to_array<std::string_view>(
    {"", "Pull request", "Phase", "CI", "Review", "Blockers", "Warnings", "Size", "Rework rounds", "Cost"});

std::array<std::string, comparison_rows.size()> comparison_column(const Contender& side) {
  if (side.pull == 0) return {side.agent.str(), "none"};
  return {side.agent.str(),
          fmt::format("#{} at {}", side.pull, short_sha(side.head)),
          std::string(name_of(side.phase)),
          std::string(name_of(side.ci)),
          side.verdict == Verdict::incomplete ? "none" : std::string(name_of(side.verdict)),
          std::to_string(side.blockers),
          std::to_string(side.warnings),
          fmt::format("+{} -{} in {}", side.size.added, side.size.removed, text::count(side.size.files, "file")),
          std::to_string(side.rework_rounds),
          text::dollars(side.cost_usd)};
}

}  // namespace

std::string comparison_table(const Comparison& comparison) {
  const auto left = comparison_column(comparison.sides[0]);
  const auto right = comparison_column(comparison.sides[1]);
  std::size_t width = 0;
  for (std::size_t row = 0; row < left.size(); ++row) width = std::max({width, left[row].size(), right[row].size()});

  std::string table;
  for (std::size_t row = 0; row < left.size(); ++row) {
    table += fmt::format("| {0:13} | {1:{3}} | {2:{3}} |\n", comparison_rows.at(row), left[row], right[row], width);
    if (row == 0) table += fmt::format("|{0:-<15}|{0:-<{1}}|{0:-<{1}}|\n", "", width + 2);
  }
  const auto verdict =
      comparison.winner == 0 ? "No recommendation." : fmt::format("Recommended: #{}.", comparison.winner);
  return fmt::format("{}\n{} {}\n", table, verdict, text::join(comparison.reasons, " "));
}

}  // namespace cs::report
