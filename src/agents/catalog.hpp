// What tiers stand for, and what models cost.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "codec/json.hpp"
#include "core/agent.hpp"

namespace cs::agents {

enum class Tier { haiku, sonnet, opus };
constexpr auto names(Tier) { return std::to_array<std::string_view>({"haiku", "sonnet", "opus"}); }

// The configured effort, else what the tier means to an OpenAI model; empty for the vendor's default.
std::string effort_of(const AgentConfig& agent);

// As configured or listed; for an unknown model, higher than those of any current one.
Prices prices_of(const AgentConfig& agent);
bool prices_are_known(const AgentConfig& agent);
bool is_free(const AgentConfig& agent);

// From GPT-5.6 on, OpenAI caches only up to breakpoints, and earlier models refuse them.
bool is_recent_gpt(const AgentConfig& agent);

// OpenAI charges more for all of a request whose prompt is long.
Prices prices_of_request(const AgentConfig& agent, std::int64_t input_tokens);

// The factor on list prices that a setting of the account brings. Only the vendor's reply tells of it.
double surcharge_of(const json::View& reply);

std::int64_t prompt_tokens(const Usage& usage);  // cached or not

// Sets `cost_usd` from the tokens.
Usage priced(Usage usage, const Prices& prices);

// For text whose tokens nobody has counted.
Usage guessed_usage(std::size_t prompt_bytes, std::size_t answer_bytes);

// A count that an agent reports: 0 where absent, and never negative or large enough to overflow a sum.
std::int64_t reported_count(const json::View& count);

// OpenAI counts cached tokens as part of the input.
Usage openai_usage(const json::View& input, const json::View& cache_read, const json::View& cache_write,
                   const json::View& output);
Usage anthropic_usage(const json::View& usage);

}  // namespace cs::agents
