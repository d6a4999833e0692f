#include "core/comparison.hpp"

#include <optional>

#include "core/text.hpp"

namespace cs {
namespace {

std::optional<std::string> why_unfit(const Contender& side) {
  if (side.pull == 0) return fmt::format("{} opened no pull request.", side.agent);
  if (side.state == PullState::closed) return fmt::format("#{} is closed.", side.pull);
  if (side.ci == Ci::failed) return fmt::format("#{} fails CI.", side.pull);
  if (side.blockers > 0) return fmt::format("#{} has {}.", side.pull, text::count(side.blockers, "blocker"));
  if (side.verdict != Verdict::approve) return fmt::format("#{} has no approving review.", side.pull);
  if (side.ci != Ci::passed) return fmt::format("CI has not passed on #{}.", side.pull);
  if (side.phase == Phase::needs_person || side.phase == Phase::ignored) {
    return fmt::format("#{} is held or waits on a person.", side.pull);
  }
  return std::nullopt;
}

// For each measure in order of weight, what `side` does better; empty where it does not.
std::array<std::string, 4> advantages_over(const Contender& side, const Contender& other) {
  const auto lines = [](const Contender& of) { return of.size.added + of.size.removed; };
  const auto say = [&](bool better, std::string_view what, const auto& own, const auto& theirs) {
    return better ? fmt::format("#{} {}: {} against {}.", side.pull, what, own, theirs) : "";
  };
  return {say(side.warnings < other.warnings, "has fewer warnings", side.warnings, other.warnings),
          say(lines(side) < lines(other) * 0.8, "changes fewer lines", lines(side), lines(other)),
          say(side.rework_rounds < other.rework_rounds, "took fewer rounds", side.rework_rounds, other.rework_rounds),
          say(side.cost_usd + 0.01 < other.cost_usd, "cost less", text::dollars(side.cost_usd),
              text::dollars(other.cost_usd))};
}

void choose_between_fit(Comparison& result) {
  const auto& sides = result.sides;
  const std::array better{advantages_over(sides[0], sides[1]), advantages_over(sides[1], sides[0])};
  result.reasons.emplace_back("Both are approved and green.");
  for (std::size_t measure = 0; measure < better[0].size(); ++measure) {
    for (std::size_t i = 0; i < 2; ++i) {
      if (better[i][measure].empty() || (result.winner != 0 && result.winner != sides[i].pull)) continue;
      result.winner = sides[i].pull;
      result.reasons.push_back(better[i][measure]);
    }
  }
  if (result.winner != 0) return;
  result.winner = std::min(sides[0].pull, sides[1].pull);
  result.reasons.push_back(fmt::format("Nothing else sets them apart, and #{} came first.", result.winner));
}

}  // namespace

bool has_come_to_rest(Phase phase) {
  return phase == Phase::done || phase == Phase::ignored || phase == Phase::merge ||
         (waits_on_person(phase) && phase != Phase::paused);
}

Comparison compare(int issue, const std::array<Contender, 2>& sides) {
  Comparison result{issue, sides};
  for (const auto& side : sides) {
    if (side.state != PullState::merged) continue;
    result.winner = side.pull;
    result.reasons = {fmt::format("#{} has merged.", side.pull)};
    return result;
  }
  for (const auto& side : sides) {
    if (!has_come_to_rest(side.phase)) result.reasons.push_back(fmt::format("{} has not finished.", side.agent));
  }
  if (!result.reasons.empty()) return result;

  for (const auto& side : sides) {
    if (const auto flaw = why_unfit(side)) {
      result.reasons.push_back(*flaw);
    } else {
      result.winner = side.pull;
    }
  }
  if (result.reasons.empty()) {
    result.winner = 0;
    choose_between_fit(result);
  } else if (result.winner != 0) {
    result.reasons.insert(result.reasons.begin(), fmt::format("#{} is approved and green.", result.winner));
  }
  return result;
}

}  // namespace cs
