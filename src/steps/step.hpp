#pragma once

#include "codec/event.hpp"
#include "steps/pass.hpp"

namespace cs::steps {

// Does what an event calls for. `payload` is the one that `event` was read from.
PassReport step(Session& session, const Event& event, const json::View& payload);

}  // namespace cs::steps
