#pragma once

#include <vector>

#include "core/ids.hpp"

namespace cs {

struct GitHubSettings {
  std::vector<RepoName> hub_repos;  // empty: serve only the repository that holds the configuration
};

}  // namespace cs
