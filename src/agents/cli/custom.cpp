// The `command` runtime: any program that keeps the contract in docs/agents.md.
#include <sysexits.h>

#include <algorithm>

#include "agents/catalog.hpp"
#include "agents/cli/runtime.hpp"
#include "codec/json.hpp"
#include "sys/secrets.hpp"

namespace cs::agents {
namespace {

// A program that reports nothing is charged for what went in and came out.
Usage custom_usage(const CliRun& run, const sys::Path& file, std::size_t answer_bytes) {
  const auto prices = prices_of(run.agent);
  const auto text = sys::read_file_if_exists(file, 64 << 10);
  if (!text) return priced(guessed_usage(run.prompt.size(), answer_bytes), prices);
  const json::Document report(*text, "COUNTERSIGN_USAGE_FILE", ErrorKind::invalid);
  auto usage = priced({.input_tokens = reported_count(report["input_tokens"]),
                       .output_tokens = reported_count(report["output_tokens"])},
                      prices);
  usage.cost_usd = std::clamp(report["cost_usd"].number_or(usage.cost_usd), 0.0, 1e6);
  return usage;
}

}  // namespace

Reply run_custom(const CliRun& run) {
  const auto& agent = run.agent;
  const auto usage_file = run.scratch / "usage.json";
  auto command = run.command(agent.command);
  command.environment["COUNTERSIGN_ROLE"] = run.develops() ? "develop" : "ask";
  command.environment["COUNTERSIGN_MODEL"] = agent.model;
  command.environment["COUNTERSIGN_MAX_COST"] = fmt::format("{:.4f}", run.max_cost);
  command.environment["COUNTERSIGN_USAGE_FILE"] = usage_file.string();
  if (!agent.key_env.empty()) {
    if (auto key = sys::secret_env(agent.key_env)) command.environment[agent.key_env] = std::move(*key);
  }
  if (!run.develops()) {
    sys::write_file(run.scratch / "schema.json", run.schema);
    command.environment["COUNTERSIGN_SCHEMA_FILE"] = (run.scratch / "schema.json").string();
    command.input += fmt::format("\nPrint one JSON object in this schema, and nothing else:\n{}\n", run.schema);
  }

  auto finished = sys::run(command);
  Reply reply{.usage = custom_usage(run, usage_file, finished.output.size())};
  if (finished.ok()) {
    reply.text = std::move(finished.output);
    return reply;
  }
  reply.failure = ended_without_result(run, finished);
  if (finished.timed_out) return reply;
  if (finished.code == EX_TEMPFAIL) reply.failure->kind = FailureKind::unavailable;
  if (finished.code == EX_CONFIG) reply.failure->kind = FailureKind::misconfigured;
  return reply;
}

}  // namespace cs::agents
