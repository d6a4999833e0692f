// Sorts what vendors and their CLIs say went wrong, and adds the fix.
#pragma once

#include <string>
#include <string_view>

#include "core/agent.hpp"

namespace cs::agents {

// One try at a question or a task, by whatever transport.
struct Reply {
  std::string text;
  Usage usage;
  std::optional<AgentFailure> failure;
};

struct Diagnosis {
  AgentFailure failure;
  bool passing = false;  // an outage or a rate limit, so worth another try
};

// `status` is the HTTP status, or 0 where there is none. `said` is the reply's body or the CLI's message.
// `key_fix` says what to do about refused credentials.
Diagnosis diagnose(const AgentConfig& agent, int status, std::string_view said, std::string_view key_fix);

// Others' words for a failure's message: one line of bounded length with no secret.
std::string excerpt(std::string_view said);

AgentFailure out_of_time(const AgentConfig& agent);
AgentFailure out_of_money(const AgentConfig& agent, double cap_usd);

}  // namespace cs::agents
