#include "codec/config.hpp"

namespace cs {

void read_limit_settings(const toml::Table& root, Config& config) {
  root.table("merge").read("method", config.merge.method);
}

}  // namespace cs
