// The text that reviewers read. What stays the same longest comes first, so that vendors' caches
// apply: the system prompt for a repository, then the pull request, then one chunk.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/pull.hpp"
#include "review/chunks.hpp"
#include "review/debate.hpp"
#include "review/related.hpp"

namespace cs::review {

// Named as their files in review/prompts.
enum class Round { findings, rulings, replies };
constexpr auto names(Round) { return std::to_array<std::string_view>({"findings", "rulings", "replies"}); }

// What the maintainers tell reviewers, from the default branch.
struct Guide {
  std::string source;              // the file it came from
  std::string folder;              // it applies below this folder, which ends in a slash,
  std::vector<std::string> globs;  // or to these; with neither, everywhere
  std::string text;

  bool is_general() const { return folder.empty() && globs.empty(); }
  bool applies_to(std::string_view path) const;
};

std::string system_prompt(Round round, const std::vector<Guide>& guides);
std::string_view answer_schema(Round round);

// The pull request, its issues, and the files that it touches.
std::string change_prompt(std::string_view title, std::string_view body, const std::vector<LinkedIssue>& issues,
                          const std::vector<FileDiff>& files, const std::vector<Exclusion>& excluded);

struct ChunkSetting {
  const std::vector<Guide>& guides;
  const RelatedCode& related;
  const std::vector<Finding>& known;
  std::size_t context_bytes = 0;
};

// A finding with the head's numbered lines around it.
struct Exhibit {
  const Finding* finding = nullptr;
  std::string code;
};

std::string chunk_prompt(const Chunk& chunk, const std::vector<Exhibit>& open, const ChunkSetting& setting);

// For rounds 2 and 3. `code` is the head's lines around the finding.
std::string debate_entry(std::size_t number, const Candidate& candidate, std::string_view code, const FileDiff* file);
std::string path_guides_prompt(const std::vector<Guide>& guides, const std::vector<std::string_view>& paths);

inline constexpr std::string_view be_brief =
    "\nYour last answer ran out of room. Be brief, and put the gravest first.\n";

}  // namespace cs::review
