#pragma once

#include <optional>
#include <string>
#include <vector>

#include "github/client.hpp"

namespace cs::github {

struct RepoInfo {
  std::string default_branch;
  Sha tip;
  std::optional<std::string> config;  // .github/countersign.toml at `tip`
  std::vector<Sha> policy_blobs;      // of AGENTS.md, CLAUDE.md and .gitattributes; empty where absent
};

RepoInfo repo_info(Client& client, const RepoName& repo);                     // one request
RepoInfo read_repo_info(const RepoName& repo, const json::View& repository);  // from the fragment RepoInfo

// One request, which leaves out the list of files.
Sha merge_base(Client& client, const RepoName& repo, const Sha& base, const Sha& head);

// Starts the repository's `repository_dispatch` workflows.
void dispatch(Client& client, const RepoName& repo, std::string_view type, json::Value payload);

}  // namespace cs::github
