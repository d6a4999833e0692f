// Which repository a clone's remote is.
#pragma once

#include <optional>
#include <string>

#include "core/ids.hpp"

namespace cs::github {

// The URL's last two parts, as "owner/name" in lower case, whatever its host.
std::string repo_path_in(const std::string& url);
// Nothing unless the URL is on our GitHub, so that the token goes to no other host.
std::optional<RepoName> repo_at(const std::string& url);

}  // namespace cs::github
