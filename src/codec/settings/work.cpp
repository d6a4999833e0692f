#include "codec/config.hpp"

namespace cs {

void read_work_settings(const toml::Table& root, Config& config) {
  root.table("work").read("test_command", config.work.test_command);
}

}  // namespace cs
