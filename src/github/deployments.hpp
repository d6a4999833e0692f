#pragma once

#include <optional>
#include <string>
#include <vector>

#include "github/client.hpp"

namespace cs::github {

// Of the commit's newest deployment that is live. An inactive one's URL may show other code by now.
std::optional<std::string> deployment_url(Client& client, const RepoName& repo, const Sha& commit,
                                          const std::vector<std::string>& environments);

}  // namespace cs::github
