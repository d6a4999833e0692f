#include "steps/observe.hpp"

#include "github/pulls.hpp"
#include "store/state_store.hpp"
#include "sys/clock.hpp"
#include "sys/parallel.hpp"

namespace cs::steps {

Pull observe(Session& session, const Subject& subject) {
  Pull pull;
  sys::together({[&] {
                   session.require_served(subject.repo);
                   pull = github::observe_pull(session.github(), subject, session.config().github);
                 },
                 [&] { session.store().refresh(); }});
  return pull;
}

Pull observe_whole(Session& session, Pull pull) {
  constexpr int most_looks = 4;
  for (int looks = 1; pull.incomplete; ++looks) {
    if (looks == most_looks) {
      fail(ErrorKind::transient, "Part of {} could not be read ({}). Run this again.", pull.subject, *pull.incomplete);
    }
    sys::back_off(looks);
    pull = observe(session, pull.subject);
  }
  return pull;
}

Survey observe_all(Session& session, const std::vector<RepoName>& repos) {
  const auto& settings = session.config().github;
  std::vector<github::OpenPulls> listings;
  State state;
  sys::together({[&] { listings = github::observe_open_pulls(session.github(), repos, settings); },
                 [&] { state = session.store().refresh(); }});
  Survey survey;
  for (auto& listing : listings) {
    if (listing.failure) {
      survey.failures.push_back(fmt::format("{}: {}", listing.repo, *listing.failure));
      continue;
    }
    session.note_repo_info(listing.repo, std::move(listing.info));
    auto gone = open_pulls(state, listing.repo);
    for (auto& pull : listing.pulls) {
      std::erase(gone, pull.subject.number);
      survey.pulls.push_back(std::move(pull));
    }
    if (gone.empty()) continue;
    for (auto& pull : github::observe_pulls(session.github(), listing.repo, gone, settings)) {
      survey.pulls.push_back(std::move(pull));
    }
  }
  return survey;
}

Decision decide_now(Session& session, const Pull& pull) {
  return decide(pull, session.store().read(), session.policy(pull.subject.repo), sys::now());
}

}  // namespace cs::steps
