// Which findings describe the same defect. A false match hides a defect, so doubt means no match.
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

// Pairs two reviewers' findings, or two rounds', by path, lines, title and body; the best pair first.
// No finding is in two pairs. An empty path, or line 0, means that the place is not known.
std::vector<Match> match_findings(std::span<const Finding> left, std::span<const Finding> right);

}  // namespace cs::review
