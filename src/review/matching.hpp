// Which findings describe the same defect. A false match hides a defect, so doubt means no match.
// An empty path, or line 0, means that the place is not known, and the text alone decides.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "core/review.hpp"

namespace cs::review {

struct Match {
  std::size_t left = 0;
  std::size_t right = 0;
  double similarity = 0;
};

// Every pair of two reviewers' findings, or two rounds', that agrees; the best pair first.
// A finding is in several pairs where the other side reports its defect more than once.
std::vector<Match> agreeing_findings(std::span<const Finding> left, std::span<const Finding> right);

// Of those, the pairs to merge: no finding is in two, so one reviewer's findings never hide each other.
std::vector<Match> one_to_one(const std::vector<Match>& agreeing);
std::vector<Match> match_findings(std::span<const Finding> left, std::span<const Finding> right);

}  // namespace cs::review
