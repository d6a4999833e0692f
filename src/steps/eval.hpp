// Measures reviewers on changes with known defects.
#pragma once

#include <string>
#include <vector>

#include "core/config.hpp"
#include "core/eval.hpp"
#include "sys/git/repository.hpp"

namespace cs::steps {

// The newest small bug fixes that `tip` has, each turned around so that it brings its bug back.
std::vector<EvalCase> cases_from_history(const git::Repository& repository, const Sha& tip, std::size_t limit);

struct EvalOptions {
  sys::Path folder;  // where the cases' relative repositories start
  sys::Path saved;   // complete reviews are kept here, and never bought again
  std::vector<AgentName> reviewers;
  double max_cost = 0;
  bool dry_run = false;
};

// One reviewer alone, or all of them with debate.
struct Lineup {
  std::vector<AgentConfig> reviewers;
  Accuracy accuracy;
  double cost_usd = 0;
  double seconds = 0;
  std::string label() const;
};

struct Evaluation {
  std::vector<Lineup> lineups;
  std::size_t scored = 0;             // the cases that every lineup has reviewed in full; only these count
  double spent_usd = 0;               // by this run
  double estimated_usd = 0;           // for the reviews that are still missing
  std::vector<std::string> problems;  // why cases are not scored
};

Evaluation evaluate(const Config& config, const std::vector<EvalCase>& cases, const EvalOptions& options);

}  // namespace cs::steps
