#include "steps/wake.hpp"

#include <algorithm>
#include <thread>

#include "core/wakes.hpp"
#include "github/repository.hpp"
#include "store/state_store.hpp"
#include "sys/clock.hpp"
#include "sys/console.hpp"

namespace cs::steps {

void request_wake(Session& session, Time at) {
  if (!session.run() || session.dry_run()) return;
  try {
    bool planned = false;
    session.store().update("Plan a pass for " + format_time(at),
                           [&](State& state) { planned = plan_wake(state, at, sys::now()); });
    if (planned) github::dispatch(session.github(), session.home(), "reconcile", json::object({{"wait", true}}));
  } catch (const Error& error) {
    sys::progress("Could not start a pass for {}: {}", format_time(at), error.what());
  }
}

void sleep_until_wake(Session& session) {
  const auto wakes = session.store().read().wakes;
  if (session.dry_run() || wakes.empty() || wakes.back() <= sys::now()) return;
  const auto until = std::min(wakes.back(), sys::now() + longest_wake);
  sys::progress("Waiting until {}, when paused work can go on.", format_time(until));
  std::this_thread::sleep_until(until);
}

}  // namespace cs::steps
