#pragma once

#include <string>

#include "codec/json.hpp"

namespace cs::cli {

struct ActionsEvent {
  std::string name;
  json::Document payload;
};

// The event that started this job.
ActionsEvent actions_event();

}  // namespace cs::cli
