#include "cli/scores_json.hpp"

#include <cmath>

namespace cs::cli {

json::Value agents_json(const std::vector<report::AgentRow>& rows) {
  const auto rounded = [](double value) { return std::round(value * 1e4) / 1e4 + 0.0; };
  auto agents = json::object();
  for (const auto& row : rows) {
    const auto& terms = row.score.terms;
    agents.set(row.name.str(), json::object({{"score", rounded(row.score.value)},
                                             {"builds", row.score.builds},
                                             {"breaker", row.breaker},
                                             {"builds_passed", row.score.passed},
                                             {"pulls", row.score.pulls},
                                             {"terms", json::object({{"build", rounded(terms.build)},
                                                                     {"approval", rounded(terms.approval)},
                                                                     {"speed", rounded(terms.speed)},
                                                                     {"rework", rounded(terms.rework)}})},
                                             {"since_yesterday", rounded(row.since_yesterday)},
                                             {"not_writing", row.trouble},
                                             {"blockers_fixed", row.blockers_fixed},
                                             {"blockers_dismissed", row.blockers_dismissed},
                                             {"cost_per_merge_usd", row.cost_per_merge}}));
  }
  return agents;
}

}  // namespace cs::cli
