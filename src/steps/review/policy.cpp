#include <algorithm>

#include "agents/reach.hpp"
#include "codec/json.hpp"
#include "core/embedded.hpp"
#include "steps/review_change.hpp"
#include "sys/crypto.hpp"

namespace cs::steps {

std::string policy_hash(const Config& config, const std::vector<Sha>& blobs) {
  const ReviewSettings& settings = config.review;
  json::Value policy = json::array(
      {blobs, settings.reviewers, settings.exclude, settings.include, settings.chunk_tokens, settings.context_tokens});
  for (const PathInstructions& rule : settings.instructions) policy.push(json::array({rule.paths, rule.text}));
  for (const AgentConfig& agent : config.agents) {
    const auto& named = settings.reviewers;
    if (!named.empty() && std::find(named.begin(), named.end(), agent.name) == named.end()) continue;
    policy.push(json::array({agent.name, agent.provider, agent.runtime, agents::model_of(agent), agent.effort,
                             agent.tools, agent.base_url, agent.command, agent.flags}));
  }
  std::string all = policy.dump();
  for (const EmbeddedFile& file : embedded_files()) {
    if (file.name.starts_with("review/prompts/")) all += file.content;
  }
  return sys::sha256_hex(all).substr(0, 32);
}

std::string policy_hash(const Config& config, const git::Repository& objects, const Sha& trusted) {
  std::vector<Sha> blobs;
  for (const std::string_view name : policy_files) {
    const auto entry = objects.entry(trusted, std::string(name));
    blobs.push_back(entry ? entry->blob : Sha());
  }
  return policy_hash(config, blobs);
}

}  // namespace cs::steps
