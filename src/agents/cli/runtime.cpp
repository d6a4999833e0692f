#include "agents/cli/runtime.hpp"

#include <algorithm>

#include "agents/attempt.hpp"
#include "agents/catalog.hpp"
#include "agents/develop.hpp"
#include "core/text.hpp"

namespace cs::agents {
namespace {

constexpr Seconds usual_task_time = std::chrono::minutes(30);

// A CLI reads files over many turns, so it may spend several times what one request would,
// and a share of the cap, so that raising the cap always gives it more.
constexpr double cli_cost_factor = 6;
constexpr double cli_share_of_cap = 0.25;

Reply run_runtime(CliRun run) {
  const sys::TempDir scratch;
  run.scratch = scratch.path();
  if (run.folder.empty()) {
    run.folder = run.scratch / "empty";
    create_directory(run.folder);
  }
  // The CLIs resolve paths from their working folder, not from ours.
  run.folder = weakly_canonical(absolute(run.folder));

  bool started = false;
  run.on_start = [&started, tell = run.on_start](int group) {
    started = true;
    if (tell) tell(group);
  };
  Reply reply;
  try {
    if (run.agent.runtime == Runtime::claude) reply = run_claude(run);
    if (run.agent.runtime == Runtime::codex) reply = run_codex(run);
    if (run.agent.runtime == Runtime::command) reply = run_custom(run);
  } catch (const Error& error) {
    if (sys::interrupted()) throw;
    reply.failure = {FailureKind::misconfigured, fmt::format("{} could not be run: {}", run.agent.name, error.what())};
    if (started) reply.usage.cost_usd = run.worst_cost();
  }
  reply.usage.requests = std::max<std::int64_t>(reply.usage.requests, 1);
  reply.usage.prompt_bytes = static_cast<std::int64_t>(run.prompt.size());
  return reply;
}

}  // namespace

double CliRun::worst_cost() const { return is_free(agent) ? 0 : max_cost; }

sys::Command CliRun::command(std::vector<std::string> arguments) const {
  arguments.insert(arguments.end(), agent.flags.begin(), agent.flags.end());
  remember_keys({agent});
  return {.arguments = std::move(arguments),
          .folder = folder,
          .environment = sys::allowed_environment(agent.env),
          .input = prompt,
          .timeout = timeout,
          .max_output = max_answer_bytes,
          .on_start = on_start};
}

AgentFailure ended_without_result(const CliRun& run, const sys::Finished& finished) {
  if (finished.timed_out) return out_of_time(run.agent);
  if (finished.clipped && finished.ok()) {
    return {FailureKind::bad_answer, fmt::format("{} printed more than {} MB", run.agent.name, max_answer_bytes >> 20)};
  }
  const auto said = text::trim(finished.errors.empty() ? finished.output : finished.errors);
  const auto lines = text::lines(said);
  std::string last;
  for (std::size_t i = lines.size() - std::min<std::size_t>(lines.size(), 3); i < lines.size(); ++i) {
    last += fmt::format("{} ", lines[i]);
  }
  const auto lower_case = text::lower(said);
  const bool misused = finished.code == 126 || finished.code == 127 || text::contains(lower_case, "unknown option") ||
                       text::contains(lower_case, "unexpected argument") || text::contains(lower_case, "config.toml");
  const auto message = fmt::format("{} ended with exit code {} and no result{}", run.agent.name, finished.code,
                                   said.empty() ? "" : fmt::format(" ({})", excerpt(misused ? said : last)));
  if (!misused) return {FailureKind::bad_answer, message};
  return {FailureKind::misconfigured,
          fmt::format("{}; update its CLI, or check flags under [agents.{}]", message, run.agent.name)};
}

std::string sandbox_fix(const AgentConfig& agent) {
  return fmt::format(
      "allow unprivileged user namespaces (on Ubuntu 24.04: sudo sysctl -w "
      "kernel.apparmor_restrict_unprivileged_userns=0) or, on a machine that is itself disposable, set "
      "sandbox = false under [agents.{}]",
      agent.name);
}

Reply ask_cli(const Attempt& attempt) {
  const auto& question = attempt.question;
  auto prompt = fmt::format("{}\n\n{}\n\n{}\n\n{}", question.system, question.prefix, question.prompt, attempt.repair);
  const double likely = estimate_cost(attempt.agent, prompt.size(), 1);
  auto hold =
      attempt.meter.hold(likely / 2, std::max(likely * cli_cost_factor, attempt.meter.cap() * cli_share_of_cap));
  if (!hold) return {.failure = out_of_money(attempt.agent, attempt.meter.cap())};
  if (attempt.time_left().count() <= 0) {
    hold->settle(0);
    return {.failure = out_of_time(attempt.agent)};
  }
  auto reply = run_runtime({.agent = attempt.agent,
                            .folder = question.folder,
                            .prompt = std::move(prompt),
                            .schema = json::Document(question.schema, "a schema").root().dump(),
                            .max_cost = hold->usd(),
                            .timeout = attempt.time_left()});
  hold->settle(reply.usage.cost_usd);
  return reply;
}

Development develop(const AgentConfig& agent, const Task& task) {
  Development development;
  if (const auto way = reach_developer(agent); !way.by) {
    development.failure = {FailureKind::misconfigured, fmt::format("{} cannot write: {}", agent.name, way.missing)};
    return development;
  }
  if (task.max_cost <= 0) {
    development.failure = out_of_money(agent, 0);
    return development;
  }
  auto reply = run_runtime({.agent = agent,
                            .folder = task.folder,
                            .prompt = task.prompt,
                            .max_cost = task.max_cost,
                            .timeout = task.timeout.value_or(agent.timeout.value_or(usual_task_time)),
                            .on_start = task.on_start});
  development.summary = text::trim(reply.text);
  development.usage = reply.usage;
  development.failure = std::move(reply.failure);
  return development;
}

}  // namespace cs::agents
