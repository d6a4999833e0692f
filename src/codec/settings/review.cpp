#include <algorithm>

#include "codec/config.hpp"
#include "core/text.hpp"

namespace cs {
namespace {

void check_reviewer_names(const toml::Table& review, const Config& config) {
  const auto& reviewers = config.review.reviewers;
  for (const AgentName& name : reviewers) {
    if (config.find_agent(name) == nullptr) {
      std::vector<std::string> known;
      known.reserve(config.agents.size());
      for (const AgentConfig& agent : config.agents) known.push_back(agent.name.str());
      review.fail_at("reviewers",
                     fmt::format("names '{}', which is not an agent; use {}", name, text::join(known, ", ")));
    }
    if (std::count(reviewers.begin(), reviewers.end(), name) > 1) {
      review.fail_at("reviewers", fmt::format("names '{}' twice; a second opinion needs another agent", name));
    }
  }
}

PathInstructions read_path_instructions(const toml::Table& table) {
  PathInstructions instructions;
  table.read("paths", instructions.paths);
  table.read("text", instructions.text);
  if (instructions.paths.empty()) table.fail_at("paths", "is missing; give globs, or \"**\" for every file");
  if (instructions.text.empty()) table.fail_at("text", "is missing; say what reviewers should know of these paths");
  return instructions;
}

}  // namespace

void read_review_settings(const toml::Table& root, Config& config) {
  const auto review = root.table("review");
  ReviewSettings& settings = config.review;
  review.read("reviewers", settings.reviewers);
  review.read("max_cost", settings.max_cost);
  review.read("exclude", settings.exclude);
  review.read("include", settings.include);
  review.read("chunk_tokens", settings.chunk_tokens, 250, 200'000);
  review.read("context_tokens", settings.context_tokens, 0, 100'000);
  review.read("concurrency", settings.concurrency, 1, 32);
  for (const toml::Table& table : review.tables("instructions")) {
    settings.instructions.push_back(read_path_instructions(table));
  }
  check_reviewer_names(review, config);
}

}  // namespace cs
