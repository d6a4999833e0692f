// What state.json holds. It bounds spend and keeps scores; it never authorises a merge.
// Change it through core/leases.hpp and core/facts.hpp, which keep the totals in step.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/ids.hpp"
#include "core/names.hpp"
#include "core/outbox.hpp"
#include "core/phase.hpp"
#include "core/time.hpp"
#include "core/work.hpp"

namespace cs {

enum class LeaseKind { review, implement, rework, order };
constexpr auto names(LeaseKind) { return std::to_array<std::string_view>({"review", "implement", "rework", "order"}); }

// The Actions run that holds a lease; once it has ended, the lease is free.
struct RunId {
  std::int64_t id = 0;
  int attempt = 1;
  bool operator==(const RunId&) const = default;
};

struct Lease {
  std::string id;
  LeaseKind kind = LeaseKind::review;
  AgentName agent;  // the writer; empty for a review
  Sha head;         // the commit that the work starts from
  Time taken_at;
  Time expires_at;
  std::optional<RunId> run;
  double reserved_usd = 0;  // the most that the work may spend; counted as spent until settled
  bool operator==(const Lease&) const = default;
};

// Attempts at one piece of work that gave no result, such as a review that could not be posted.
struct Unfinished {
  LeaseKind kind = LeaseKind::review;
  AgentName agent;
  Sha head;
  int count = 0;
  Time at;              // when the last one started or, if it reported back, ended
  std::string problem;  // empty where the last one never reported back
  bool operator==(const Unfinished&) const = default;
};

// Where a pull request was last seen, for the summary and the report.
struct PullStatus {
  Phase phase = Phase::working;
  std::string reason;
  Time since;
  std::string title;
  std::string url;
  bool operator==(const PullStatus&) const = default;
};

struct PostedReview {
  std::int64_t id = 0;
  Time at;
  bool operator==(const PostedReview&) const = default;
};

// The last commit that we published.
struct Published {
  Sha head;
  Sha parent;  // a snapshot that still shows it is stale
  AgentName by;
  Time at;
  bool operator==(const Published&) const = default;
};

// One pull request or issue. Number 0 holds the leases of work that has neither.
struct SubjectRecord {
  std::vector<Lease> leases;  // one, or one for each agent on a dual-review issue
  double spent_usd = 0;
  int attempts = 0;
  double forgiven_usd = 0;  // of `spent_usd`: no longer counted against the budget, after `reset`
  double refused_usd = 0;   // the estimate that the budget last refused, for the commit `refused_head`
  Sha refused_head;
  std::vector<Unfinished> unfinished;
  std::optional<PostedReview> posted_review;  // a snapshot without it is stale
  std::string answered_review_request;        // the id of the last /review that had its attempt
  int rework_rounds = 0;
  std::vector<AgentName> authors;  // from our own record of publishing, first author first
  bool opened_by_agent = false;
  std::optional<Published> published;
  std::optional<Time> assigned_at;
  std::optional<Time> ready_at;      // first approved and green
  std::optional<PullStatus> status;  // nothing for an issue
  Time touched_at;
  WorkRecord work;
  bool operator==(const SubjectRecord&) const = default;
};

struct Totals {
  double spent_usd = 0;
  int attempts = 0;
  int merged = 0;
  bool operator==(const Totals&) const = default;
};

struct RepoRecord {
  std::map<int, SubjectRecord> subjects;
  Totals totals;
  bool operator==(const RepoRecord&) const = default;
};

struct BuildSample {
  RepoName repo;  // empty where it is not known
  bool passed = false;
  bool operator==(const BuildSample&) const = default;
};

struct PullSample {
  Subject subject;
  bool approved_at_first_review = false;
  std::optional<Seconds> time_to_ready;  // nothing where it was closed unmerged: the slowest
  int rework_rounds = 0;
  bool operator==(const PullSample&) const = default;
};

// Each from 0 to 1.
struct ScoreTerms {
  double build = 0.5;
  double approval = 0.5;
  double speed = 0.5;
  double rework = 0.5;
  bool operator==(const ScoreTerms&) const = default;
};

// One kind of error since the agent's last passing build, to show it on its trial.
struct BuildError {
  std::string signature;
  std::string text;  // as last seen
  int count = 0;
  bool operator==(const BuildError&) const = default;
};

struct Breaker {
  int failures = 0;                // in a row
  std::optional<Time> open_until;  // after that, on trial until a build decides
  std::optional<Time> trial_started_at;
  bool stopped = false;
  std::vector<BuildError> errors;   // the most recent last
  std::vector<std::string> recent;  // the latest builds' signatures; empty for a pass or a nameless error
  bool operator==(const Breaker&) const = default;
};

struct Outage {
  Time until;
  std::string reason;
  bool operator==(const Outage&) const = default;
};

struct AgentRecord {
  std::vector<BuildSample> builds;  // oldest first, as are `pulls`
  std::vector<PullSample> pulls;
  std::map<std::string, ScoreTerms> history;  // at the end of each day on which it changed
  Breaker breaker;
  std::optional<Outage> outage;
  int blockers_fixed = 0;  // of those that it raised as a reviewer
  int blockers_dismissed = 0;
  bool operator==(const AgentRecord&) const = default;
};

enum class BreakerChange { opened, stopped, closed, reset };
constexpr auto names(BreakerChange) {
  return std::to_array<std::string_view>({"opened", "stopped", "closed", "reset"});
}

struct BreakerEvent {
  Time at;
  AgentName agent;
  BreakerChange change = BreakerChange::opened;
  std::string error;
  bool operator==(const BreakerEvent&) const = default;
};

struct Merge {
  Subject subject;
  std::string title;
  AgentName agent;  // empty for a person's work
  Time at;
  Seconds lead_time{};  // from assignment or opening
  double cost_usd = 0;
  bool operator==(const Merge&) const = default;
};

// Short hashes of the latest facts' ids. Older facts are known by their time instead.
struct SeenFacts {
  struct Row {
    std::string hashes;
    Time newest;
    bool operator==(const Row&) const = default;
  };
  std::vector<Row> rows;
  std::optional<Time> horizon;  // the newest fact whose hash was dropped
  bool operator==(const SeenFacts&) const = default;
};

struct State {
  std::map<RepoName, RepoRecord> repos;
  std::map<AgentName, AgentRecord> agents;
  std::map<std::string, Totals> days;         // by format_day
  std::vector<BreakerEvent> breaker_history;  // oldest first, as are `merges`
  std::vector<Merge> merges;
  SeenFacts seen;
  std::string summary_day;  // of the last daily summary
  std::int64_t summary_issue = 0;
  int routed_issues = 0;
  std::vector<Time> wakes;  // see core/wakes.hpp
  Outbox outbox;
  bool operator==(const State&) const = default;
};

// An empty record where there is none.
const SubjectRecord& record_of(const State& state, const Subject& subject);
const AgentRecord& record_of(const State& state, const AgentName& agent);

Totals totals_on(const State& state, Time day);

// The record to change, made if need be. The least recently touched issues and closed pull
// requests are dropped first.
SubjectRecord& touch(State& state, const Subject& subject, Time now);

// The pull requests that were open when last seen.
std::vector<int> open_pulls(const State& state, const RepoName& repo);

inline constexpr int history_days = 90;

// Drops what has left its window. The store calls it before each write.
void prune(State& state, Time now);

}  // namespace cs
