// Claude Code, headless.
#include <algorithm>

#include "agents/access.hpp"
#include "agents/catalog.hpp"
#include "agents/cli/runtime.hpp"
#include "agents/reach.hpp"
#include "codec/json.hpp"
#include "core/text.hpp"
#include "sys/console.hpp"
#include "sys/env.hpp"
#include "sys/secrets.hpp"

namespace cs::agents {
namespace {

constexpr auto claude_credentials =
    std::to_array<std::string_view>({"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"});

// Where its sandbox cannot start, claude fails every shell command and still reports success.
bool claude_sandbox_works() {
  return sys::find_program("bwrap") && sys::find_program("socat") &&
         sys::run({.arguments = {"bwrap", "--ro-bind", "/", "/", "--unshare-user", "--unshare-pid", "--unshare-net",
                                 "--proc", "/proc", "/bin/sh", "-c", ":"},
                   .timeout = Seconds(30)})
             .ok();
}

// CLAUDE_CODE_SUBPROCESS_ENV_SCRUB would hide the key too, but it leaves empty files such as
// package.json and .env in the tree and in HOME.
std::string claude_sandbox_settings() {
  auto hidden = json::array_of(claude_credentials, [](std::string_view name) {
    return json::object({{"name", name}, {"mode", "deny"}});
  });
  auto sandbox = json::object({{"enabled", true}, {"failIfUnavailable", true}, {"allowUnsandboxedCommands", false}});
  sandbox.set("credentials", json::object({{"envVars", std::move(hidden)}}));
  return json::object({{"sandbox", std::move(sandbox)}}).dump();
}

std::vector<std::string> claude_role(const CliRun& run) {
  if (!run.develops()) return {"--tools", "Read,Grep,Glob", "--json-schema", run.schema, "--max-turns", "40"};
  if (const auto problem = claude_sandbox_problem(run.agent)) {
    sys::print_progress(*problem);
    return {"--tools", "Read,Edit,Write,Grep,Glob", "--allowedTools", "Edit,Write", "--max-turns", "200"};
  }
  std::vector<std::string> role = {
      "--tools", "Read,Edit,Write,Bash,Grep,Glob", "--allowedTools", "Edit,Write,Bash", "--max-turns", "200"};
  if (run.agent.sandbox) role.insert(role.end(), {"--settings", claude_sandbox_settings()});
  return role;
}

std::vector<std::string> claude_arguments(const CliRun& run) {
  // Together, these three keep out the checkout's hooks, MCP servers, settings and instructions.
  std::vector<std::string> arguments = {"claude", "-p", "--restricted", "--safe-mode", "--strict-mcp-config"};
  arguments.insert(arguments.end(),
                   {"--output-format", "json", "--no-session-persistence", "--permission-mode", "dontAsk"});
  const auto tier = run.agent.model.empty() ? Tier::sonnet : from_name<Tier>(run.agent.model);
  arguments.insert(arguments.end(), {"--model", tier ? std::string(name_of(*tier)) : run.agent.model});
  if (!run.agent.effort.empty()) arguments.insert(arguments.end(), {"--effort", run.agent.effort});
  if (!is_free(run.agent)) {
    arguments.insert(arguments.end(), {"--max-budget-usd", fmt::format("{:.4f}", std::max(run.max_cost, 0.0001))});
  }
  const auto role = claude_role(run);
  arguments.insert(arguments.end(), role.begin(), role.end());
  return arguments;
}

void add_claude_environment(const AgentConfig& agent, sys::Environment& environment) {
  environment.insert({{"DISABLE_AUTOUPDATER", "1"},
                      {"DISABLE_TELEMETRY", "1"},
                      {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"},
                      {"CLAUDE_CODE_MAX_RETRIES", "4"}});
  if (auto folder = sys::env("CLAUDE_CONFIG_DIR")) environment["CLAUDE_CONFIG_DIR"] = std::move(*folder);
  if (auto url = custom_base_url(agent, Provider::anthropic)) environment["ANTHROPIC_BASE_URL"] = std::move(*url);
  for (const auto& name : credential_variables(agent)) {
    environment[name == "CLAUDE_CODE_OAUTH_TOKEN" ? name : "ANTHROPIC_API_KEY"] = sys::secret_env(name).value_or("");
  }
  // With no key at all, claude would send the user's login to the endpoint.
  if (key_variable(agent, Provider::anthropic).empty()) environment.emplace("ANTHROPIC_API_KEY", "none");
}

AgentFailure claude_failure(const CliRun& run, const json::View& result) {
  const auto subtype = result["subtype"].str_or();
  if (subtype == "error_max_budget_usd") return out_of_money(run.agent, run.max_cost);
  if (subtype == "error_max_turns") {
    return {FailureKind::cut_off,
            fmt::format("{} stopped at its limit of turns; ask for less at once", run.agent.name)};
  }
  const auto said = result["result"].str_or(text::join(result["errors"].strings_or_none(), "; "));
  const auto status = static_cast<int>(std::min<std::int64_t>(reported_count(result["api_error_status"]), 999));
  if (status == 0 && subtype != "success") {
    return {FailureKind::bad_answer, fmt::format("{} failed ({})", run.agent.name, excerpt(subtype + " " + said))};
  }
  return diagnose(run.agent, status, said,
                  "set ANTHROPIC_API_KEY or CLAUDE_CODE_OAUTH_TOKEN, or run `claude auth login`")
      .failure;
}

}  // namespace

std::optional<std::string> claude_sandbox_problem(const AgentConfig& agent) {
  if (!agent.sandbox || claude_sandbox_works()) return std::nullopt;
  return fmt::format(
      "{} can edit files but gets no shell, as its sandbox cannot start; install bubblewrap and socat and {}",
      agent.name, sandbox_fix(agent));
}

Reply read_claude_output(const CliRun& run, const sys::Finished& finished) {
  Reply reply;
  try {
    const json::Document document(finished.output, "claude's output");
    const auto result = document.root();
    reply.usage = priced(anthropic_usage(result["usage"]), prices_of(run.agent));
    reply.usage.requests = reported_count(result["num_turns"]);
    if (!run.agent.prices && result["total_cost_usd"].is_number()) {
      reply.usage.cost_usd = std::clamp(result["total_cost_usd"].number(), 0.0, 1e6);
    }
    // After an API error the subtype is still "success".
    if (result["is_error"].boolean_or(false) || result["subtype"].str_or("success") != "success") {
      reply.failure = claude_failure(run, result);
    } else if (!run.ended_well(finished)) {
      reply.failure = ended_without_result(run, finished);
    } else if (run.develops()) {
      reply.text = result["result"].str();
    } else if (result["structured_output"].present()) {
      reply.text = result["structured_output"].dump();
    }
  } catch (const Error&) {
    reply.failure = ended_without_result(run, finished);
    // It reports its spend only at the end.
    if (reply.failure->kind != FailureKind::misconfigured) reply.usage.cost_usd = run.worst_cost();
  }
  return reply;
}

Reply run_claude(const CliRun& run) {
  auto command = run.command(claude_arguments(run));
  add_claude_environment(run.agent, command.environment);
  const auto finished = sys::run(command);
  // The sandbox leaves an empty folder behind. Neither call removes one that holds anything.
  if (std::error_code ignored;
      !is_symlink(run.folder / ".claude", ignored) && is_directory(run.folder / ".claude/.cc-writes", ignored)) {
    remove(run.folder / ".claude/.cc-writes", ignored);
    remove(run.folder / ".claude", ignored);
  }
  return read_claude_output(run, finished);
}

}  // namespace cs::agents
