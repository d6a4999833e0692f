// Whether a ticket may run, who works on it, and what verifies the work.
#pragma once

#include <string>
#include <vector>

#include "core/tickets/ticket.hpp"

namespace cs::tickets {

enum class Start { fresh, resume };

// Every reason that `ticket` may not run now, each with its fix. A resumed ticket passes the same
// gate but for its status, so a human gate added in the meantime stops it.
std::vector<std::string> refusals(const Ticket& ticket, const Board& board, const Plan& plan, Start start);

struct Roles {
  Role dev;
  Role reviewer;
};

// From the ticket, then the project. A runtime that neither names stays empty.
Roles roles_of(const Ticket& ticket, const Project& project);
std::vector<std::string> role_refusals(const std::string& id, const Roles& roles);
std::string describe(const Role& role);  // "codex (opus)"

// The ticket's own, then its area's; empty where there is neither.
std::string test_command_of(const Ticket& ticket, const Project& project);

// What guarded delivery runs: the test command, the project's checks, and those of the plan items served.
std::vector<std::string> checks_of(const std::string& test_command, const Ticket& ticket, const Project& project,
                                   const Plan& plan);

}  // namespace cs::tickets
