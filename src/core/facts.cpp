#include "core/facts.hpp"

#include <algorithm>
#include <set>

#include "core/breaker.hpp"
#include "core/scores.hpp"
#include "core/seen.hpp"
#include "core/text.hpp"
#include "core/window.hpp"

namespace cs {
namespace {

constexpr std::size_t kept_title_bytes = 100;
constexpr std::size_t kept_reason_bytes = 500;
// Anyone can open a pull request from a fork, so those that we ignore must not grow the file without bound.
constexpr std::size_t subjects_before_ignored_are_left_out = 150;

std::string build_fact_id(const BuildFact& build) {
  return fmt::format("build {} {}", build.agent, text::lower(text::trim(build.id)));
}

void note_todays_score(State& state, const AgentName& agent, Time now) {
  state.agents[agent].history[format_day(now)] = score_of(state, agent).terms;
}

std::string kept_title(const Pull& pull) { return text::clip(text::one_line(pull.title), kept_title_bytes); }

void record_blocker_fates(State& state, const Pull& pull, Time now) {
  std::set<std::string> settled;
  for (const auto& receipt : pull.receipts) {
    if (receipt.review.verdict == Verdict::incomplete) continue;
    for (const auto& finding : receipt.review.findings) {
      const bool fixed = finding.status == FindingStatus::fixed;
      if (finding.severity != Severity::blocker || (!fixed && finding.status != FindingStatus::dismissed)) continue;
      if (!settled.insert(finding.id).second) continue;
      if (!note_fact(state.seen, fmt::format("blocker {} {}", pull.subject, finding.id), receipt.posted_at, now))
        continue;
      for (const auto& reviewer : finding.raised_by) {
        ++(fixed ? state.agents[reviewer].blockers_fixed : state.agents[reviewer].blockers_dismissed);
      }
    }
  }
}

std::optional<Time> approved_and_green_at(const Pull& pull, const Policy& policy) {
  const auto* receipt = current_receipt(pull, policy);
  if (receipt == nullptr || receipt->review.verdict != Verdict::approve || ci_of(pull) != Ci::passed) return {};
  return std::max(receipt->posted_at, ci_finished_at(pull).value_or(Time{}));
}

PullSample sample_of(const Pull& pull, const SubjectRecord& record, const Policy& policy, Time closed_at) {
  PullSample sample{.subject = pull.subject};
  // An agent that pushes by itself leaves no record of its rounds, but the reviews show them.
  std::set<Sha> sent_back;
  bool first = true;
  for (const auto& receipt : pull.receipts) {
    const auto& review = receipt.review;
    if (review.verdict == Verdict::incomplete) continue;
    if (std::exchange(first, false)) sample.approved_at_first_review = review.verdict == Verdict::approve;
    if (review.verdict == Verdict::request_changes && review.head != pull.head) sent_back.insert(review.head);
  }
  sample.rework_rounds = std::max(record.rework_rounds, static_cast<int>(sent_back.size()));
  if (pull.state == PullState::merged) {
    const auto ready_at = record.ready_at.value_or(approved_and_green_at(pull, policy).value_or(closed_at));
    sample.time_to_ready = std::max(Seconds(0), ready_at - record.assigned_at.value_or(pull.created_at));
  }
  return sample;
}

void record_outcome(State& state, const Pull& pull, const Policy& policy, Time now) {
  const bool merged = pull.state == PullState::merged;
  const auto id = fmt::format("{} {}", merged ? "merged" : "closed", pull.subject);
  if (!note_fact(state.seen, id, pull.closed_at, now)) return;

  const auto record = record_of(state, pull.subject);
  const auto closed_at = pull.closed_at.value_or(now);
  const auto authors = authors_of(pull, state, policy.config);
  AgentName author;
  if (!authors.empty() && opened_by_agent(pull, state, policy.config)) {
    author = authors.front();
    auto& samples = state.agents[author].pulls;
    // One that was closed, reopened and merged counts as merged.
    std::erase_if(samples, [&](const PullSample& sample) { return sample.subject == pull.subject; });
    samples.push_back(sample_of(pull, record, policy, closed_at));
    keep_last(samples, pull_window);
    note_todays_score(state, author, now);
  }
  if (!merged) return;
  const auto lead_time = std::max(Seconds(0), closed_at - record.assigned_at.value_or(pull.created_at));
  state.merges.insert(std::ranges::upper_bound(state.merges, closed_at, {}, &Merge::at),
                      {pull.subject, kept_title(pull), author, closed_at, lead_time, record.spent_usd});
  ++state.repos[pull.subject.repo].totals.merged;
  ++state.days[format_day(closed_at)].merged;
}

void record_status(State& state, const Pull& pull, const Decision& decision, Time now) {
  const auto& before = record_of(state, pull.subject).status;
  if (decision.phase == Phase::done) {
    if (before && before->phase != Phase::done)
      touch(state, pull.subject, now).status = PullStatus{Phase::done, "", now};
    return;
  }
  const bool passing = decision.phase == Phase::working || decision.phase == Phase::unknown ||
                       (decision.action != Action::none && decision.phase != Phase::blocked);
  if (passing) return;
  const auto repo = state.repos.find(pull.subject.repo);
  const bool crowded =
      repo != state.repos.end() && repo->second.subjects.size() >= subjects_before_ignored_are_left_out;
  if (!before && crowded && decision.phase == Phase::ignored) return;

  const auto since = before && before->phase == decision.phase ? before->since : now;
  PullStatus status{decision.phase, text::clip(decision.reason, kept_reason_bytes), since, kept_title(pull), pull.url};
  if (before != status) touch(state, pull.subject, now).status = std::move(status);
}

}  // namespace

BuildEffect record_build(State& state, const BuildFact& build, const BreakerSettings& settings, Time now) {
  if (!note_fact(state.seen, build_fact_id(build), build.at, now)) return {};
  auto& builds = state.agents[build.agent].builds;
  builds.push_back({build.repo, build.passed});
  keep_last(builds, build_window);
  note_todays_score(state, build.agent, now);
  if (build.imported) return {true, std::nullopt};
  return {true, feed_breaker(state, build.agent, build.passed, build.error, settings, now)};
}

std::optional<BuildFact> new_build(const Pull& pull, const State& state, const Config& config) {
  const auto ci = ci_of(pull);
  if (pull.incomplete || (ci != Ci::passed && ci != Ci::failed)) return std::nullopt;
  const auto writer = writer_of_head(pull, state, config);
  if (!writer) return std::nullopt;
  BuildFact build{pull.head.str(), *writer, pull.subject.repo, ci == Ci::passed, "", ci_finished_at(pull)};
  return was_seen(state.seen, build_fact_id(build), build.at) ? std::nullopt : std::optional(build);
}

void record_publication(State& state, const Publication& publication, Time now) {
  const auto& earlier = record_of(state, publication.pull).published;
  if (earlier && earlier->head == publication.head) return;
  auto& record = touch(state, publication.pull, now);
  if (!record.status) record.status = PullStatus{Phase::review, "Its first review is due.", now};
  if (std::ranges::find(record.authors, publication.agent) == record.authors.end()) {
    record.authors.push_back(publication.agent);
  }
  if (publication.kind == LeaseKind::rework) {
    ++record.rework_rounds;
  } else {
    record.opened_by_agent = true;
  }
  if (!record.assigned_at) record.assigned_at = publication.assigned_at;
  record.spent_usd += publication.earlier_usd;
  record.published = Published{publication.head, publication.parent, publication.agent, now};
}

void record_pull(State& state, const Pull& pull, const Decision& decision, const Policy& policy, Time now) {
  if (pull.incomplete) return;
  record_blocker_fates(state, pull, now);
  record_status(state, pull, decision, now);
  if (pull.state != PullState::open) return record_outcome(state, pull, policy, now);

  const auto& record = record_of(state, pull.subject);
  if (!record.status || record.ready_at || !opened_by_agent(pull, state, policy.config)) return;
  if (const auto ready_at = approved_and_green_at(pull, policy)) touch(state, pull.subject, now).ready_at = ready_at;
}

}  // namespace cs
