#include "codec/config.hpp"

namespace cs {

Config parse_config(std::string_view text) {
  const auto root = toml::Table::parse(text, std::string(config_path));
  Config config;
  read_agent_settings(root, config);
  read_review_settings(root, config);
  read_limit_settings(root, config);
  read_work_settings(root, config);
  read_notify_settings(root, config);
  read_visual_settings(root, config);
  read_github_settings(root, config);
  root.refuse_unknown_keys();
  return config;
}

}  // namespace cs
