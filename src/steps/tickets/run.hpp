// `countersign run`: one ticket from the board to a reviewed, and perhaps merged, pull request.
// Each stage observes afresh, so a run that was killed anywhere can be resumed.
#pragma once

#include <string>
#include <vector>

#include "core/review.hpp"
#include "core/tickets/delivery.hpp"
#include "steps/tickets/job.hpp"

namespace cs::steps::runner {

struct RunOptions {
  tickets::Start start = tickets::Start::fresh;
  bool dry_run = false;
  bool auto_merge = false;
  bool rework = false;
  std::optional<Seconds> timeout;  // of each stage; default: work.timeout
  std::vector<std::string> claude_flags;
  std::vector<std::string> codex_flags;
};

enum class Ending {
  planned,
  approved,
  merged,
  submitted,  // guarded delivery: the rest is up to a person
  refused,
  tests_failed,
  changes_requested,
  in_review,  // a comment or a dispute
  unfinished,
};
constexpr auto names(Ending) {
  return std::to_array<std::string_view>({"planned", "approved", "merged", "submitted", "refused", "tests-failed",
                                          "changes-requested", "in-review", "unfinished"});
}

struct Outcome {
  Ending ending = Ending::unfinished;
  std::string reason;  // for a person: what happened, and what to do next
};

struct RunReport {
  Job job;
  sys::Path worktree;
  std::string branch;
  int pull = 0;
  std::string pull_url;
  Sha head;
  std::vector<Finding> findings;  // the open ones of the head's review
  std::optional<tickets::Delivery> delivery;
  Outcome outcome;
};

RunReport run_ticket(const board::Location& location, const std::string& id, const RunOptions& options);

}  // namespace cs::steps::runner
