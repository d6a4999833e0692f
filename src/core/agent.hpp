// An agent's settings, what a call to it used, and how a call can fail.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/ids.hpp"
#include "core/names.hpp"
#include "core/time.hpp"

namespace cs {

enum class Provider { anthropic, openai, openai_chat };
constexpr auto names(Provider) { return std::to_array<std::string_view>({"anthropic", "openai", "openai-chat"}); }

enum class Runtime { claude, codex, command };
constexpr auto names(Runtime) { return std::to_array<std::string_view>({"claude", "codex", "command"}); }

struct Prices {  // dollars per million tokens
  double input = 0;
  double output = 0;
  double cache_read = 0;
  double cache_write = 0;
};

// An agent reviews over HTTP where it has a provider and its key, else through its runtime.
// It writes only through its runtime.
struct AgentConfig {
  AgentName name;
  std::optional<Provider> provider;
  std::optional<Runtime> runtime;
  std::string model;  // a tier (haiku, sonnet, opus) or a model id; empty for the default
  std::string base_url;
  std::string key_env;
  std::optional<Prices> prices;
  std::vector<std::string> command;  // the `command` runtime's program and arguments
  std::vector<std::string> flags;    // passed on to the CLI as they are
  std::vector<std::string> env;      // variables that the CLI gets besides the usual ones
  std::string effort;
  std::optional<int> max_output_tokens;
  std::optional<Seconds> timeout;
  bool tools = true;    // over HTTP
  bool sandbox = true;  // for the CLI's shell
};

// The variable that holds the vendor's key, where the configuration names no other.
std::string_view usual_key_env(Provider provider);

// claude and codex, as they are with no configuration file.
std::vector<AgentConfig> default_agents();

struct Usage {
  std::int64_t input_tokens = 0;  // not counting the two below
  std::int64_t cache_read_tokens = 0;
  std::int64_t cache_write_tokens = 0;
  std::int64_t output_tokens = 0;
  std::int64_t requests = 0;
  std::int64_t prompt_bytes = 0;
  double cost_usd = 0;
  Usage& operator+=(const Usage& other);
};

enum class FailureKind {
  unavailable,  // outage, quota or bad key: never scored
  cut_off,      // stopped at the token limit, or the prompt did not fit
  bad_answer,   // empty, refused or malformed
  timed_out,
  over_budget,
  misconfigured,
};
constexpr auto names(FailureKind) {
  return std::to_array<std::string_view>(
      {"unavailable", "cut-off", "bad-answer", "timed-out", "over-budget", "misconfigured"});
}

struct AgentFailure {
  FailureKind kind = FailureKind::bad_answer;
  std::string message;  // the cause and the fix
};

}  // namespace cs
