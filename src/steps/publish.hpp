// Takes a work job's result as data: checks it against the claim, publishes it, and settles the lease.
#pragma once

#include <optional>
#include <string>

#include "steps/session.hpp"

namespace cs::steps {

struct PublishReport {
  std::optional<WorkOutcome> outcome;  // nothing where the lease had ended before
  std::string text;
  int pull = 0;
  Sha commit;
};

// Safe to repeat, also after being killed at any point. A missing or malformed result is failed work.
PublishReport publish(Session& session, const std::string& lease);

}  // namespace cs::steps
