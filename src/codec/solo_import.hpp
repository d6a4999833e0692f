// Converts the files of a solo-cto-agent install. Whatever is not converted is named.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "codec/json.hpp"
#include "core/facts.hpp"

namespace cs {

struct SoloInstall {
  std::optional<json::Document> policy;  // routing-policy.json
  std::optional<json::Document> scores;  // agent-scores.json
  std::optional<json::Document> repos;   // managed-repos.json
};

struct SoloImport {
  std::string work_section;  // TOML
  int rules = 0;
  std::vector<RepoName> repos;
  std::vector<BuildFact> builds;  // oldest first
  std::vector<std::string> left_out;
};

// `config` has the agents that rules may name. `owner` completes bare repository names; it may be empty.
SoloImport convert_solo_install(const SoloInstall& install, const Config& config, const std::string& owner);

// The [hub] section of the configuration, as TOML.
std::string hub_section(const std::vector<RepoName>& repos);

}  // namespace cs
