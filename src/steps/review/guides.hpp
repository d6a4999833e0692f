// The maintainers' instructions to reviewers, read from the default branch alone.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "review/prompts.hpp"
#include "steps/review_change.hpp"

namespace cs::steps {

inline constexpr std::array<const char*, 2> guide_names = {"AGENTS.md", "CLAUDE.md"};

// Follows one link, and clips at 64 KB. Empty where there is no such text.
std::string guide_text(const git::Repository& objects, const Sha& trusted, const std::string& path);

// AGENTS.md and CLAUDE.md of each folder above a changed file, outermost first, then review.instructions.
std::vector<review::Guide> read_guides(const ReviewSettings& settings, const ReviewRequest& request,
                                       const std::vector<FileChange>& changes);

std::string guides_digest(const std::vector<review::Guide>& guides);

}  // namespace cs::steps
