// What state.json holds. It bounds spend and keeps scores; it never authorises a merge.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/ids.hpp"
#include "core/names.hpp"
#include "core/outbox.hpp"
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
  double reserved_usd = 0;  // counted as spent until the lease is settled
};

// One pull request or issue.
struct SubjectRecord {
  std::vector<Lease> leases;  // one, or one for each agent on a dual-review issue
  double spent_usd = 0;
  int attempts = 0;
  int rework_rounds = 0;
  std::vector<AgentName> authors;  // from our own record of publishing, first author first
  std::optional<Time> assigned_at;
  WorkRecord work;
};

struct RepoRecord {
  std::map<int, SubjectRecord> subjects;
};

struct State {
  std::map<RepoName, RepoRecord> repos;
  Outbox outbox;
};

}  // namespace cs
