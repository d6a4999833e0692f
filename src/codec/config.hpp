#pragma once

#include <string_view>

#include "codec/toml.hpp"
#include "core/config.hpp"

namespace cs {

// Throws Error(invalid) with the line, the key and the fix.
Config parse_config(std::string_view text);

// One for each file in codec/settings. Agents are read first, so the others can check names.
void read_agent_settings(const toml::Table& root, Config& config);
void read_review_settings(const toml::Table& root, Config& config);
void read_limit_settings(const toml::Table& root, Config& config);
void read_work_settings(const toml::Table& root, Config& config);
void read_notify_settings(const toml::Table& root, Config& config);
void read_visual_settings(const toml::Table& root, Config& config);
void read_github_settings(const toml::Table& root, Config& config);

}  // namespace cs
