// One try at a question. `ask` makes a second where the first answer is unusable.
#pragma once

#include <chrono>
#include <string_view>

#include "agents/ask.hpp"
#include "agents/failure.hpp"

namespace cs::agents {

inline constexpr std::size_t max_answer_bytes = 4 << 20;

struct Attempt {
  const AgentConfig& agent;
  const Question& question;
  Meter& meter;
  std::chrono::steady_clock::time_point deadline;
  std::string repair;

  Seconds time_left() const { return std::chrono::ceil<Seconds>(deadline - std::chrono::steady_clock::now()); }
};

Reply ask_over_http(const Attempt& attempt);
Reply ask_cli(const Attempt& attempt);

}  // namespace cs::agents
