// Guarded delivery: the record of one ticket, and the only ways in which it may change.
// A transition that is not allowed throws Error(conflict) with what to do, and changes nothing.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/ids.hpp"
#include "core/names.hpp"
#include "core/time.hpp"

namespace cs::tickets {

enum class Stage {
  claimed,
  dispatching,
  running,
  reviewable,
  qa_passed,
  repair_required,
  submitted,
  awaiting_acceptance,
  ready_for_closure,
  closed
};
constexpr auto names(Stage) {
  return std::to_array<std::string_view>({"claimed", "dispatching", "running", "reviewable", "qa-passed",
                                          "repair-required", "submitted", "awaiting-acceptance", "ready-for-closure",
                                          "closed"});
}

// What QA vouches for: one commit, under one digest of the ticket's scope and commands.
struct Revision {
  Sha head;
  std::string contract;
  bool operator==(const Revision&) const = default;
};

enum class QaVerdict { blocked, fail, pass };
constexpr auto names(QaVerdict) { return std::to_array<std::string_view>({"BLOCKED", "FAIL", "PASS"}); }

struct QaReport {
  QaVerdict verdict = QaVerdict::blocked;
  Revision revision;
  std::string reviewer;
  std::string summary;
  std::vector<std::string> defects;
};

enum class Duty { dev, qa };
constexpr auto names(Duty) { return std::to_array<std::string_view>({"dev", "qa"}); }

// One start of an agent. It is recorded before the start, so that a crash leaves it open.
struct Dispatch {
  std::string attempt;
  Duty duty = Duty::dev;
  std::string agent;
  Time at;
  std::string process;        // what to look for when its fate is unknown
  std::string stop_evidence;  // empty while it may be running
};

// What GitHub showed. Neither fact follows from QA or from the other.
enum class ReviewFact { none, approved, changes_requested };
constexpr auto names(ReviewFact) { return std::to_array<std::string_view>({"none", "approved", "changes-requested"}); }
enum class CiFact { none, pending, passed, failed };
constexpr auto names(CiFact) { return std::to_array<std::string_view>({"none", "pending", "passed", "failed"}); }

struct Submission {
  int number = 0;
  std::string url;
  Sha head;
  ReviewFact review = ReviewFact::none;
  CiFact ci = CiFact::none;
  bool open = true;
  std::optional<Sha> merge_commit;
  Time seen_at;
};

struct Delivery {
  std::string ticket;
  Stage stage = Stage::claimed;
  std::string owner;
  std::string branch;
  std::optional<Dispatch> dispatch;  // the latest
  std::vector<std::string> developers;
  std::optional<Revision> revision;
  std::optional<QaReport> qa;
  std::optional<Submission> pull;
  std::vector<int> spent_pulls;  // merged or closed before a repair, so never this ticket's again
  std::string repair;            // what the next dev dispatch must put right
  int rounds = 0;                // of repair by the developer, on this pull request
  std::string acceptance;
  std::string closure;

  bool in_flight() const { return dispatch && dispatch->stop_evidence.empty(); }
  bool merged() const { return pull && pull->merge_commit; }
};

// Each pull request of a delivery has a branch of its own; the current one's index is spent_pulls.size().
std::string branch_of(const Delivery& delivery, std::size_t pull_index);

void require_owner(const Delivery& delivery, const std::string& owner);
void require_idle(const Delivery& delivery);
void transfer(Delivery& delivery, const std::string& owner, const std::string& evidence);

void start_dispatch(Delivery& delivery, const Dispatch& dispatch);
void acknowledge(Delivery& delivery, const std::string& attempt, const std::string& process);
void stop_dispatch(Delivery& delivery, const std::string& attempt, const std::string& evidence);

// Such a revision is not put to QA again: asking until it passes would make QA worthless.
bool failed_qa(const Delivery& delivery, const Revision& revision);
// The checks passed on `revision`. QA of any other revision is void.
void hand_off(Delivery& delivery, const Revision& revision);
void record_qa(Delivery& delivery, const QaReport& report);
void require_submittable(const Delivery& delivery, const Revision& current);
void submit(Delivery& delivery, const Revision& current, const Submission& pull);

// Takes in what GitHub shows now. A head that QA has not passed goes back for QA, merged or not.
void observe(Delivery& delivery, const Submission& pull);

void accept(Delivery& delivery, const std::string& contract, const std::string& evidence);
void fail_acceptance(Delivery& delivery, const std::string& evidence);
void close(Delivery& delivery, const std::string& evidence);

// For a person: what moves the delivery on.
std::string next_step(const Delivery& delivery);

}  // namespace cs::tickets
