#include "steps/record_facts.hpp"

#include <algorithm>
#include <map>

#include "core/attempts.hpp"
#include "core/leases.hpp"
#include "core/signature.hpp"
#include "github/runs.hpp"
#include "steps/scoring.hpp"
#include "sys/clock.hpp"
#include "sys/console.hpp"
#include "sys/parallel.hpp"

namespace cs::steps {
namespace {

constexpr std::size_t fact_requests_at_once = 8;

struct HeldLease {
  Subject subject;
  Lease lease;
};

// Where GitHub cannot say, a lease is left to expire.
std::vector<HeldLease> whose_run_ended(Session& session, const std::vector<HeldLease>& leases) {
  std::vector<HeldLease> ended;
  std::map<std::pair<std::int64_t, int>, bool> runs;
  for (const auto& held : leases) {
    const auto& run = held.lease.run;
    if (!run || run == session.run() || held.lease.expires_at <= sys::now()) continue;
    const auto [known, is_new] = runs.try_emplace({run->id, run->attempt}, false);
    try {
      if (is_new) known->second = github::run_has_ended(session.github(), session.home(), *run);
    } catch (const Error& error) {
      sys::progress("Could not tell whether run {} has ended: {}", run->id, error.what());
    }
    if (known->second) ended.push_back(held);
  }
  return ended;
}

// From the first failed check by name, so that the same failure gives the same text.
std::string error_of_build(Session& session, const Pull& pull) {
  const Check* first = nullptr;
  for (const auto& check : pull.checks) {
    if (check.result == CheckResult::failed && (first == nullptr || check.name < first->name)) first = &check;
  }
  if (first == nullptr) return "";
  try {
    const auto evidence = github::failure_evidence(session.github(), pull.subject.repo, *first);
    for (const auto& text : {evidence.log, evidence.annotations}) {
      if (!error_lines(text).empty()) return text;
    }
  } catch (const Error& error) {
    sys::progress("Could not read why {} failed: {}", first->name, error.what());
  }
  // A status's description is mostly the same for every failure, so it makes no signature.
  return "";
}

std::vector<BuildFact> new_builds(Session& session, std::span<const Pull> pulls, const State& state) {
  std::vector<BuildFact> builds;
  std::vector<const Pull*> sources;
  for (const auto& pull : pulls) {
    if (auto build = new_build(pull, state, session.config())) {
      builds.push_back(std::move(*build));
      sources.push_back(&pull);
    }
  }
  sys::parallel_for(builds.size(), fact_requests_at_once,
                    [&](std::size_t i) { builds[i].error = error_of_build(session, *sources[i]); });
  std::ranges::stable_sort(builds, {}, &BuildFact::at);  // the breaker counts failures in a row
  return builds;
}

}  // namespace

void record_facts(Session& session, std::span<const Pull> pulls, const std::function<void(State&)>& also) {
  auto known = session.store().read();
  const auto& config = session.config();
  std::vector<HeldLease> leases;
  std::vector<Policy> policies;
  for (const auto& pull : pulls) {
    for (const auto& lease : record_of(known, pull.subject).leases) leases.push_back({pull.subject, lease});
    policies.push_back(session.policy(pull.subject.repo));
  }
  const auto ended = whose_run_ended(session, leases);
  const auto now = sys::now();
  const auto recover = [&](State& state) {
    for (const auto& held : ended) free_lease(state, held.subject, held.lease.id);
    for (const auto& pull : pulls) adopt_pushed_rework(state, pull, now);
  };
  recover(known);  // it may show who wrote a head
  const auto builds = new_builds(session, pulls, known);

  const auto record = [&](State& state) {
    if (also) also(state);
    recover(state);
    for (const auto& build : builds) record_and_announce_build(state, build, config, now);
    for (std::size_t i = 0; i < pulls.size(); ++i) {
      record_pull(state, pulls[i], decide(pulls[i], state, policies[i], now), policies[i], now);
    }
  };
  const auto about = pulls.size() == 1 ? fmt::to_string(pulls.front().subject) : "the open pull requests";
  session.store().update("Record " + about, record, state_pages(config, now));
}

void free_ended_leases(Session& session) {
  std::vector<HeldLease> leases;
  const auto known = session.store().read();
  for (const auto& [repo, record] : known.repos) {
    for (const auto& [number, subject] : record.subjects) {
      for (const auto& lease : subject.leases) leases.push_back({{repo, number}, lease});
    }
  }
  const auto ended = whose_run_ended(session, leases);
  if (ended.empty()) return;
  session.store().update("Free the leases of runs that have ended", [&](State& state) {
    for (const auto& held : ended) free_lease(state, held.subject, held.lease.id);
  });
}

}  // namespace cs::steps
