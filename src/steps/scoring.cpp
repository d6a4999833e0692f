#include "steps/scoring.hpp"

#include "core/breaker.hpp"
#include "report/scoreboard.hpp"
#include "sys/secrets.hpp"

namespace cs::steps {

BuildEffect record_and_announce_build(State& state, BuildFact build, const Config& config, Time now) {
  build.error = sys::redact(build.error);  // before it is clipped, which could leave half of a secret
  auto effect = record_build(state, build, config.breaker, now);
  if (!effect.breaker || effect.breaker->change == BreakerChange::closed) return effect;
  auto reason = why_not_writing(state, build.agent, now).value_or("");
  if (!effect.breaker->error.empty()) reason += "\nThe last error: " + effect.breaker->error;
  queue_breaker_trip(state.outbox, build.agent, effect.breaker->change == BreakerChange::stopped, reason, now);
  return effect;
}

store::StateStore::Pages state_pages(const Config& config, Time now) {
  return [&config, now](const State& state) -> std::vector<git::FileEdit> {
    return {{"README.md", report::branch_readme(state, config, now)},
            {"scores.svg", report::score_chart_svg(state, config, now)}};
  };
}

}  // namespace cs::steps
