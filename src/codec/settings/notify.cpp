#include "codec/config.hpp"

namespace cs {

void read_notify_settings(const toml::Table&, Config&) {}

}  // namespace cs
