// The loop that every front end runs: record what was observed, decide, act, and observe again.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/work_order.hpp"
#include "steps/announce.hpp"
#include "steps/review_pull.hpp"
#include "steps/session.hpp"

namespace cs::steps {

// What is not allowed is left due: the pass ends on that decision.
struct PassOptions {
  bool may_review = true;
  bool may_write = true;
  bool may_merge = true;
  ReviewOptions review;
  // Applied to each snapshot before it is decided on, as for a ticket's text.
  std::function<void(Pull&)> adjust;
};

struct PassReport {
  std::vector<Standing> pulls;  // where each came to rest
  std::vector<Review> reviews;  // those that this pass ran
  std::vector<WorkOrder> orders;
  std::vector<std::string> notes;
  std::vector<std::string> failures;  // what could not be finished
};

// Writing needs a job of its own, so a pass claims it only in Actions.
class Pass {
 public:
  explicit Pass(Session& session, PassOptions options = {});

  // `expected_head` is an event's hint: where GitHub shows another, it gets a moment to catch up.
  Standing advance(const Subject& subject, const std::optional<Sha>& expected_head = std::nullopt);
  // For snapshots from a listing. One that is due is observed again first, and a failure stops no other.
  void advance_all(const std::vector<Pull>& pulls);

  void route(const Subject& issue);
  void route_waiting();
  void note(std::string line) { report_.notes.push_back(std::move(line)); }
  void note_failure(std::string line) { report_.failures.push_back(std::move(line)); }

  // Runs `steps` and sends the notices. Claimed work is handed over, and a wake planned, even where `steps` throws.
  PassReport run(const std::function<void(Pass&)>& steps);

 private:
  bool has_room() const;  // for more orders
  bool may_claim_writing() const { return options_.may_write && session_.run() && has_room(); }
  void on_its_own(const Subject& subject, const std::function<void()>& step);  // its failure stops no other
  Pull look(const Subject& subject);
  void keep(const std::vector<WorkOrder>& orders);
  void mirror(const Pull& pull, const Decision& decision);
  // Nothing where the world has changed and must be observed again; else where the pull request rests.
  std::optional<Decision> act(const Pull& pull, const Decision& decision);
  std::optional<Decision> review(const Pull& pull, const Decision& decision);
  std::optional<Decision> merge(const Pull& pull, const Decision& decision);
  Decision rework(const Pull& pull, const Decision& decision);
  void remember(const Pull& pull, const Decision& decision);
  Standing rest(Pull pull, Decision decision);
  void retry_after(const Error& error);
  void leave_what_follows();  // to the work jobs and a later run

  Session& session_;
  PassOptions options_;
  PassReport report_;
  std::optional<Time> resumes_at_;     // when the first of its waits ends
  std::set<std::string> reviewed_;     // each head is tried once in a pass
  std::set<std::string> merged_into_;  // one merge for each base
  std::set<std::string> passed_on_;    // bases whose next merge was left to a new run
};

// Every open pull request and routed issue of the served repositories.
void reconcile(Session& session, Pass& pass);

}  // namespace cs::steps
