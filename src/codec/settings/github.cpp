#include "codec/config.hpp"

namespace cs {

void read_github_settings(const toml::Table& root, Config& config) {
  root.table("hub").read("repos", config.github.hub_repos);
}

}  // namespace cs
