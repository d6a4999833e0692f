// What the record of agents' writing means for one pull request.
#pragma once

#include <optional>
#include <string>

#include "core/config.hpp"
#include "core/pull.hpp"
#include "core/state.hpp"

namespace cs {

// The routed issue that a pull request implements, matched by its branch.
struct Origin {
  int issue = 0;
  const Task* task = nullptr;
  const Assignment* assignment = nullptr;
  const Assignment* rival = nullptr;  // the other half of a dual-review pair
};
std::optional<Origin> origin_of(const Pull& pull, const State& state);

int round_cap(const Pull& pull, const State& state, const Config& config);

// Why this half of a dual-review pair may not merge, if the other has been chosen.
std::optional<std::string> lost_to_rival(const Pull& pull, const State& state);

}  // namespace cs
