#include "codec/config.hpp"

namespace cs {

void read_visual_settings(const toml::Table&, Config&) {}

}  // namespace cs
