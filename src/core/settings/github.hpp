#pragma once

#include <string>
#include <vector>

#include "core/ids.hpp"

namespace cs {

struct GitHubSettings {
  std::vector<RepoName> hub_repos;  // empty: serve only the repository that holds the configuration
  // Lower-case logins whose receipts count, besides those of our own tokens.
  std::vector<std::string> accounts;
};

}  // namespace cs
