// What the steps that change scores or breakers share.
#pragma once

#include "core/facts.hpp"
#include "store/state_store.hpp"

namespace cs::steps {

// record_build, and the notice if it trips the breaker. For use inside an update.
BuildEffect record_and_announce_build(State& state, BuildFact build, const Config& config, Time now);

// The state branch's README and chart.
store::StateStore::Pages state_pages(const Config& config, Time now);

}  // namespace cs::steps
