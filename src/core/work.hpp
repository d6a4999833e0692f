// What the state remembers about agents' writing on one issue or pull request.
#pragma once

#include <optional>
#include <string>

#include "core/time.hpp"

namespace cs {

struct WorkRecord {
  std::optional<Time> feedback_answered_at;  // requests for rework up to here have had their round
  std::optional<std::string> question;       // why writing stopped until a person answers
};

}  // namespace cs
