// Precision and recall against known defects.
#pragma once

#include <vector>

#include "core/eval.hpp"

namespace cs::review {

// The last three are totals over every tool, or over every pair of tools, on every pull request.
struct Replay {
  Accuracy matching;  // pairs of findings that agree, among findings that describe a known issue
  Accuracy merging;   // the same for the one-to-one pairs that are merged
  Accuracy one_reviewer;
  Accuracy either;
  Accuracy agreed;
};

Replay replay(const std::vector<RecordedPull>& pulls);

// Counts the reviewers' blockers and warnings that outlast the debate.
Accuracy accuracy_of(const Review& review, const std::vector<KnownDefect>& defects);

}  // namespace cs::review
