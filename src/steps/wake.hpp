// The run that waits out a short pause: see core/wakes.hpp.
#pragma once

#include "steps/session.hpp"

namespace cs::steps {

// In Actions, starts that run where one is worth it. If this fails, the daily run takes the work up.
void request_wake(Session& session, Time at);

// In that run. The time comes from the state, never from the event.
void sleep_until_wake(Session& session);

}  // namespace cs::steps
