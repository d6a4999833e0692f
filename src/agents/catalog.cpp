#include "agents/catalog.hpp"

#include <algorithm>

#include "agents/reach.hpp"
#include "core/text.hpp"

namespace cs::agents {
namespace {

struct ListedModel {
  std::string_view id;
  Prices prices;  // input, output, cache read, cache write
};

constexpr auto listed_models = std::to_array<ListedModel>({
    {"claude-fable-5-1", {10, 50, 0.25, 12.5}},
    {"claude-fable-5", {10, 50, 1, 12.5}},
    {"claude-opus-5-6", {4, 20, 0.2, 5}},
    {"claude-opus-5-5", {4, 20, 0.2, 5}},
    {"claude-opus-5", {5, 25, 0.5, 6.25}},
    {"claude-opus-4-8", {5, 25, 0.5, 6.25}},
    {"claude-opus-4-7", {5, 25, 0.5, 6.25}},
    {"claude-opus-4-6", {5, 25, 0.5, 6.25}},
    {"claude-opus-4-5", {5, 25, 0.5, 6.25}},
    {"claude-sonnet-5-6", {2, 10, 0.1, 2.5}},
    {"claude-sonnet-5-5", {2, 10, 0.1, 2.5}},
    {"claude-sonnet-5", {2, 10, 0.2, 2.5}},
    {"claude-sonnet-4-6", {3, 15, 0.3, 3.75}},
    {"claude-sonnet-4-5", {3, 15, 0.3, 3.75}},
    {"claude-haiku-5-5", {0.5, 2.5, 0.05, 0.625}},  // the rate past 100,000 tokens; shorter prompts cost a fifth
    {"claude-haiku-4-5", {1, 5, 0.1, 1.25}},
    {"gpt-6.2-astra", {8, 40, 0.4, 10}},
    {"gpt-6.2-sol", {2, 10, 0.1, 2.5}},
    {"gpt-6.1-sol", {2, 10, 0.1, 2.5}},
    {"gpt-6.1-terra", {1, 5, 0.05, 1.25}},
    {"gpt-6-astra", {10, 50, 1, 12.5}},
    {"gpt-6-sol", {2, 10, 0.2, 2.5}},
    {"gpt-6-luna", {0.1, 0.5, 0.01, 0.125}},
    {"gpt-5.6-sol", {4, 20, 0.4, 5}},
    {"gpt-5.6-terra", {2, 12, 0.2, 2.5}},
    {"gpt-5.6-luna", {0.2, 1.2, 0.02, 0.25}},
    {"gpt-5.5", {5, 30, 0.5, 5}},
    {"gpt-5.4", {2.5, 15, 0.25, 2.5}},
    {"gpt-5", {1.25, 10, 0.125, 1.25}},
    {"gpt-5-mini", {0.25, 2, 0.025, 0.25}},
    // Old, but dearer than an unknown model is taken to be.
    {"gpt-5.5-pro", {30, 180, 30, 30}},
    {"gpt-5.4-pro", {30, 180, 30, 30}},
    {"gpt-5.2-pro", {21, 168, 21, 21}},
    {"gpt-5-pro", {15, 120, 15, 15}},
    {"o3-pro", {20, 80, 20, 20}},
    {"o1-pro", {150, 600, 150, 150}},
});
constexpr Prices unknown_prices{15, 75, 1.5, 18.75};

constexpr auto claude_tiers =
    std::to_array<std::string_view>({"claude-haiku-5-5", "claude-sonnet-5-6", "claude-opus-5-6"});
constexpr auto openai_efforts = std::to_array<std::string_view>({"low", "medium", "high"});
constexpr std::string_view openai_default = "gpt-6.2-sol";

constexpr std::int64_t gpt_long_context_tokens = 272'000;
constexpr std::size_t bytes_per_token = 3;
constexpr std::size_t usual_answer_bytes = 9000;  // reasoning included
constexpr std::size_t cli_prompt_bytes = 30'000;  // the CLI's own instructions and tools

bool is_claude(const AgentConfig& agent) {
  return agent.provider ? agent.provider == Provider::anthropic : agent.runtime == Runtime::claude;
}

bool is_openai(const AgentConfig& agent) {
  return agent.provider ? agent.provider == Provider::openai : agent.runtime == Runtime::codex;
}

std::optional<Prices> listed_prices(std::string_view model) {
  for (const auto& listed : listed_models) {
    if (!model.starts_with(listed.id)) continue;
    const auto rest = model.substr(listed.id.size());
    if (rest.empty() || rest.starts_with("-20")) return listed.prices;  // a dated snapshot
  }
  return std::nullopt;
}

}  // namespace

std::string model_of(const AgentConfig& agent) {
  const auto tier = agent.model.empty() ? Tier::sonnet : from_name<Tier>(agent.model);
  if (tier && is_claude(agent)) return std::string(claude_tiers.at(static_cast<std::size_t>(*tier)));
  if (tier && is_openai(agent)) return std::string(openai_default);
  return agent.model;
}

std::string effort_of(const AgentConfig& agent) {
  const auto tier = from_name<Tier>(agent.model);
  if (!agent.effort.empty() || !tier || !is_openai(agent)) return agent.effort;
  return std::string(openai_efforts.at(static_cast<std::size_t>(*tier)));
}

bool prices_are_known(const AgentConfig& agent) { return agent.prices || listed_prices(model_of(agent)); }

Prices prices_of(const AgentConfig& agent) {
  return agent.prices ? *agent.prices : listed_prices(model_of(agent)).value_or(unknown_prices);
}

bool is_free(const AgentConfig& agent) { return agent.prices && agent.prices->input + agent.prices->output == 0; }

bool is_recent_gpt(const AgentConfig& agent) {
  const auto model = model_of(agent);
  return model.starts_with("gpt-5.6") || model.starts_with("gpt-6");
}

Prices prices_of_request(const AgentConfig& agent, std::int64_t input_tokens) {
  const auto usual = prices_of(agent);
  if (agent.prices || !model_of(agent).starts_with("gpt-") || input_tokens <= gpt_long_context_tokens) return usual;
  return {usual.input * 2, usual.output * 1.5, usual.cache_read * 2, usual.cache_write * 2};
}

double surcharge_of(const json::View& reply) {
  const auto is = [](const json::View& value, std::string_view name) {
    return value.is_text() && value.text() == name;
  };
  if (is(reply["service_tier"], "priority")) return 2.5;  // OpenAI's Fast mode, at its dearest
  return is(reply["usage"]["inference_geo"], "us") ? 1.1 : 1;
}

std::int64_t prompt_tokens(const Usage& usage) {
  return usage.input_tokens + usage.cache_read_tokens + usage.cache_write_tokens;
}

Usage priced(Usage usage, const Prices& prices) {
  const auto cost = [](std::int64_t tokens, double price) { return static_cast<double>(tokens) * price / 1e6; };
  usage.cost_usd = cost(usage.input_tokens, prices.input) + cost(usage.cache_read_tokens, prices.cache_read) +
                   cost(usage.cache_write_tokens, prices.cache_write) + cost(usage.output_tokens, prices.output);
  return usage;
}

Usage guessed_usage(std::size_t prompt_bytes, std::size_t answer_bytes) {
  return {.input_tokens = static_cast<std::int64_t>(prompt_bytes / bytes_per_token),
          .output_tokens = static_cast<std::int64_t>(answer_bytes / bytes_per_token)};
}

double estimate_cost(const AgentConfig& agent, std::size_t prompt_bytes, std::size_t questions) {
  if (reach(agent).by == Transport::cli) prompt_bytes += questions * cli_prompt_bytes;
  auto prices = prices_of(agent);
  prices.input = std::max(prices.input, prices.cache_write);
  return priced(guessed_usage(prompt_bytes, questions * usual_answer_bytes), prices).cost_usd;
}

std::int64_t reported_count(const json::View& count) {
  return count.is_number() ? static_cast<std::int64_t>(std::clamp(count.number(), 0.0, 1e12)) : 0;
}

Usage openai_usage(const json::View& input, const json::View& cache_read, const json::View& cache_write,
                   const json::View& output) {
  const auto read = reported_count(cache_read);
  const auto written = reported_count(cache_write);
  return {.input_tokens = std::max<std::int64_t>(0, reported_count(input) - read - written),
          .cache_read_tokens = read,
          .cache_write_tokens = written,
          .output_tokens = reported_count(output)};
}

Usage anthropic_usage(const json::View& usage) {
  return {.input_tokens = reported_count(usage["input_tokens"]),
          .cache_read_tokens = reported_count(usage["cache_read_input_tokens"]),
          .cache_write_tokens = reported_count(usage["cache_creation_input_tokens"]),
          .output_tokens = reported_count(usage["output_tokens"])};
}

}  // namespace cs::agents
