// A ticket from the board or from GitHub, with all that decides how it runs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/tickets/gate.hpp"
#include "steps/session.hpp"
#include "steps/tickets/place.hpp"

namespace cs::steps::runner {

struct Job {
  board::Location location;
  tickets::Ticket ticket;
  std::optional<int> issue;  // such a ticket is on no board, and has no text until `read_issue`
  bool archived = false;
  std::string spec;
  tickets::Project project;
  tickets::Plan plan;
  tickets::Roles roles;
  std::string test_command;
  std::vector<std::string> refusals;

  std::string title() const;  // of its commits and its pull request
  std::string body() const;   // the description and the spec
  std::string branch() const;
  std::vector<std::string> checks() const;  // the test command, and under guarded delivery the others
  // A digest of what was asked for and of what verifies it.
  std::string contract() const;
  std::string resume_command() const;
};

// From files alone. Throws where the board, the plan or config.json cannot be understood.
Job read_job(const board::Location& location, const std::string& id, tickets::Start start);
void read_issue(Job& job, Session& session, tickets::Start start);
// Where config.json gives no test command, countersign.toml may; with none, the job is refused.
void settle_test_command(Job& job, const Config& config);

// These do nothing for an issue. Moving passes the gate again under the board's lock, so that of
// two runs one wins, and a ticket that a person has since blocked or gated stops: Error(conflict).
void move_ticket(Job& job, tickets::Status status, tickets::Start start = tickets::Start::resume);
void archive_ticket(Job& job, const std::string& evidence);

}  // namespace cs::steps::runner
