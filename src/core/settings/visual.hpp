#pragma once

#include <string>
#include <vector>

#include "core/time.hpp"

namespace cs {

// Each of the two sites is its URL if that is set, else what `serve` serves, else a GitHub deployment.
struct VisualSettings {
  std::vector<std::string> routes = {"/"};
  std::string before_url;  // may hold {pr}, {branch} and {sha}
  std::string after_url;
  std::string serve;                      // a shell command that serves the checkout on $PORT
  std::vector<std::string> environments;  // of deployments; empty: any
  std::string browser;
  Seconds wait = std::chrono::minutes(5);  // for each site
};

}  // namespace cs
