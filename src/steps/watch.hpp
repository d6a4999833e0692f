// Follows a checkout: says what is new in it and, where allowed, has that reviewed. What it has seen
// is kept under the git directory, so a run from a scheduler goes on where the last one ended.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "core/config.hpp"
#include "core/review.hpp"
#include "sys/git/uncommitted.hpp"

namespace cs::steps {

struct Watching {
  bool reviews = false;
  bool once = false;
  std::optional<std::string> base;
  std::optional<double> max_cost;
  Seconds interval{2};
  Seconds debounce{30};
  std::function<void(const git::Uncommitted&, bool new_commit)> on_change;
  std::function<void(const Review&)> on_review;
  std::function<void(const std::string& reason)> on_pause;  // the budget has run out
};

// Returns only with `once`.
void watch(const git::Repository& checkout, const Config& config, const Watching& watching);

}  // namespace cs::steps
