#include "codec/config.hpp"

namespace cs {

void read_agent_settings(const toml::Table&, Config&) {}

}  // namespace cs
