// Brings a solo-cto-agent install into this checkout's configuration and into the state.
#pragma once

#include <string>
#include <vector>

#include "steps/session.hpp"
#include "steps/setup/install.hpp"

namespace cs::steps {

struct ImportReport {
  PlannedFile config;
  std::vector<std::string> carried;
  std::vector<std::string> left_out;
  std::string to_merge;  // TOML for sections that the configuration has already
  int new_builds = 0;
};

// `source` is the orchestrator repository, or the folder that holds its JSON files. Safe to repeat.
ImportReport import_solo(Session& session, const sys::Path& source);

}  // namespace cs::steps
