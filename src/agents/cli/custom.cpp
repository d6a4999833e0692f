// The `command` runtime: any program that keeps the contract in docs/agents.md.
#include <sysexits.h>

#include <algorithm>

#include "agents/catalog.hpp"
#include "agents/cli/runtime.hpp"
#include "agents/reach.hpp"
#include "codec/json.hpp"
#include "sys/secrets.hpp"

namespace cs::agents {
namespace {

std::optional<Usage> reported_usage(const CliRun& run, const sys::Path& file) {
  const auto text = sys::read_file_if_exists(file, 64 << 10);
  if (!text) return std::nullopt;
  const json::Document report(*text, "COUNTERSIGN_USAGE_FILE", ErrorKind::invalid);
  if (!report["cost_usd"].present() && !report["input_tokens"].present() && !report["output_tokens"].present()) {
    return std::nullopt;
  }
  auto usage = priced({.input_tokens = reported_count(report["input_tokens"]),
                       .output_tokens = reported_count(report["output_tokens"])},
                      prices_of(run.agent));
  usage.cost_usd = std::clamp(report["cost_usd"].number_or(usage.cost_usd), 0.0, 1e6);
  return usage;
}

bool reports_overspending(const CliRun& run, const sys::Path& file) {
  try {
    return reported_usage(run, file).value_or(Usage()).cost_usd > run.max_cost;
  } catch (const Error&) {
    return false;  // half written
  }
}

// What a program read and printed says nothing of the requests that it made in between.
double unreported_cost(const CliRun& run, const sys::Finished& finished) {
  if (finished.code == EX_TEMPFAIL || finished.code == EX_CONFIG) return 0;
  if (run.develops()) return run.worst_cost();
  return std::min(estimate_cost(run.agent, run.prompt.size(), 1), run.max_cost);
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

  bool over_budget = false;
  command.keep_going = [&] {
    over_budget = reports_overspending(run, usage_file);
    return !over_budget;
  };
  auto finished = sys::run(command);
  Reply reply{.usage = reported_usage(run, usage_file).value_or(Usage{.cost_usd = unreported_cost(run, finished)})};
  if (run.ended_well(finished)) {
    reply.text = std::move(finished.output);
    return reply;
  }
  reply.failure = over_budget ? out_of_money(agent, run.max_cost) : ended_without_result(run, finished);
  if (over_budget || finished.timed_out) {
    reply.usage.cost_usd = std::max(reply.usage.cost_usd, run.worst_cost());
    return reply;
  }
  if (finished.code == EX_TEMPFAIL) reply.failure->kind = FailureKind::unavailable;
  if (finished.code == EX_CONFIG) reply.failure->kind = FailureKind::misconfigured;
  return reply;
}

}  // namespace cs::agents
