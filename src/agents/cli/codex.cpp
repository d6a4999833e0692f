// Codex, headless, with a CODEX_HOME that is made for the run.
#include <algorithm>
#include <fstream>

#include "agents/access.hpp"
#include "agents/catalog.hpp"
#include "agents/cli/runtime.hpp"
#include "agents/reach.hpp"
#include "codec/json.hpp"
#include "core/embedded.hpp"
#include "core/text.hpp"
#include "sys/env.hpp"
#include "sys/secrets.hpp"

namespace cs::agents {
namespace {

constexpr std::string_view codex_key_fix = "set OPENAI_API_KEY, or run `codex login`";

// A JSON string is also a TOML string.
std::string toml_string(std::string_view text) { return json::Value(text).dump(); }

std::string codex_configuration(const CliRun& run, bool has_key, bool has_login) {
  auto toml = text::fill(embedded("agents/cli/codex.toml"), {{"folder", toml_string(run.folder.string())}});
  if (const auto effort = effort_of(run.agent); !effort.empty()) {
    toml += fmt::format("model_reasoning_effort = {}\n", toml_string(effort));
  }
  if (has_login && !custom_base_url(run.agent, Provider::openai)) return toml;
  toml += fmt::format(
      "model_provider = \"countersign\"\n[model_providers.countersign]\nname = \"countersign\"\nbase_url = {}\n"
      "wire_api = \"responses\"\nrequest_max_retries = 2\nstream_max_retries = 2\n",
      toml_string(base_url_of(run.agent, Provider::openai)));
  if (has_key) toml += "env_key = \"OPENAI_API_KEY\"\n";
  if (has_login) toml += "requires_openai_auth = true\n";
  return toml;
}

// The user's login, lent to one run. A refresh replaces its tokens, so it is linked and not copied.
class CodexLogin {
 public:
  CodexLogin(sys::Path original, sys::Path link) : original_(std::move(original)), link_(std::move(link)) {
    sys::remember_secret(sys::read_file(original_));
    create_symlink(original_, link_);
  }
  CodexLogin(const CodexLogin&) = delete;
  CodexLogin& operator=(const CodexLogin&) = delete;
  ~CodexLogin() {
    std::error_code ignored;
    if (!is_symlink(link_, ignored))
      copy_file(link_, original_, std::filesystem::copy_options::overwrite_existing, ignored);
  }

  static std::optional<sys::Path> find(const sys::Path& scratch) {
    if (const auto login = sys::secret_env("CODEX_AUTH_JSON")) {
      sys::write_file(scratch / "CODEX_AUTH_JSON", *login);
      return scratch / "CODEX_AUTH_JSON";
    }
    const auto home = sys::env("CODEX_HOME").value_or(sys::env("HOME").value_or("") + "/.codex");
    const auto file = absolute(sys::Path(home)) / "auth.json";
    std::error_code ignored;
    return exists(file, ignored) ? std::optional(file) : std::nullopt;
  }

 private:
  sys::Path original_;
  sys::Path link_;
};

Usage codex_usage(const json::View& usage) {
  return openai_usage(usage["input_tokens"], usage["cached_input_tokens"], usage["cache_write_input_tokens"],
                      usage["output_tokens"]);
}

// codex has no budget flag, and prints its tokens only after a success. Its session logs have them
// after each request, so the run is not --ephemeral, and they are followed while it works.
class CodexSpend {
 public:
  CodexSpend(sys::Path sessions, const AgentConfig& agent) : sessions_(std::move(sessions)), agent_(agent) {}

  double last_request_usd() const { return last_request_usd_; }

  const Usage& so_far() {
    std::error_code error;
    for (std::filesystem::recursive_directory_iterator file(sessions_, error), end; !error && file != end;
         file.increment(error)) {
      if (file->path().extension() == ".jsonl") read_new_lines(file->path());
    }
    return usage_;
  }

 private:
  void read_new_lines(const sys::Path& path) {
    auto& offset = offsets_[path];
    std::ifstream log(path, std::ios::binary);
    log.seekg(offset);
    for (std::string line; std::getline(log, line) && !log.eof(); offset = log.tellg()) {
      if (!text::contains(std::string_view(line).substr(0, 200), R"("type":"token_usage_record")")) continue;
      auto request = codex_usage(json::Document(line, "codex's session log")["payload"]["usage"]);
      request = priced(request, prices_of_request(agent_, prompt_tokens(request)));
      last_request_usd_ = request.cost_usd;
      usage_ += request;
      ++usage_.requests;
    }
  }

  sys::Path sessions_;
  const AgentConfig& agent_;
  double last_request_usd_ = 0;
  std::map<sys::Path, std::streamoff> offsets_;
  Usage usage_;
};

// codex makes its helper programs only in a home that is outside TMPDIR.
void isolate_codex(const sys::Path& scratch, sys::Environment& environment) {
  create_directory(scratch / "home");
  create_directory(scratch / "tmp");
  environment["CODEX_HOME"] = (scratch / "home").string();
  environment["TMPDIR"] = (scratch / "tmp").string();
}

bool flags_choose_sandbox(const AgentConfig& agent) {
  return std::any_of(agent.flags.begin(), agent.flags.end(), [](const std::string& flag) {
    return flag == "-s" || flag.starts_with("--sandbox") || flag == "--dangerously-bypass-approvals-and-sandbox";
  });
}

// "unexpected status 401 Unauthorized: ...", "last status: 429", or the bare body of a 400.
int status_in(std::string_view message) {
  if (message.starts_with('{')) return 400;
  for (const std::string_view lead : {"unexpected status ", "last status: "}) {
    if (const auto at = message.find(lead); at != std::string_view::npos) {
      return static_cast<int>(text::to_integer(message.substr(at + lead.size(), 3)).value_or(0));
    }
  }
  return 0;
}

}  // namespace

// Where its sandbox cannot start, codex fails every command, emits no event and exits 0.
std::optional<std::string> codex_sandbox_problem(const AgentConfig& agent) {
  if (!agent.sandbox || flags_choose_sandbox(agent)) return std::nullopt;
  static const sys::Finished probe = [] {
    const sys::TempDir scratch;
    sys::Command command{.arguments = {"codex", "sandbox", "--", "/bin/sh", "-c", ":"},
                         .folder = scratch.path() / "tmp",
                         .timeout = Seconds(60)};
    isolate_codex(scratch.path(), command.environment);
    return sys::run(command);
  }();
  if (probe.ok()) return std::nullopt;
  return fmt::format("{}'s sandbox cannot start ({}); {}", agent.name, excerpt(probe.errors), sandbox_fix(agent));
}

Reply read_codex_output(const CliRun& run, const sys::Finished& finished) {
  Reply reply;
  bool completed = false;
  std::optional<std::string> error;
  for (const auto line : text::lines(finished.output)) {
    try {
      const json::Document event(line, "codex's output");
      const auto type = event["type"].text();
      if (type == "item.completed" && event["item"]["type"].text() == "agent_message") {
        reply.text = event["item"]["text"].str();
      } else if (type == "turn.completed") {
        completed = true;
        reply.usage += priced(codex_usage(event["usage"]), prices_of(run.agent));
      } else if (type == "turn.failed") {
        completed = false;
        error = event["error"]["message"].str_or();
      } else if (type == "error") {  // also printed for a retry that then succeeds
        error = event["message"].str_or();
      }
    } catch (const Error&) {
      continue;  // a line that is no event; without turn.completed the run fails anyway
    }
  }
  if (completed && run.ended_well(finished)) return reply;
  reply.text.clear();
  reply.failure = error && !finished.timed_out ? diagnose(run.agent, status_in(*error), *error, codex_key_fix).failure
                                               : ended_without_result(run, finished);
  return reply;
}

Reply run_codex(const CliRun& run) {
  if (auto problem = codex_sandbox_problem(run.agent)) {
    return {.failure = AgentFailure{FailureKind::misconfigured, std::move(*problem)}};
  }
  const auto home = run.scratch / "home";
  const auto key = key_of(run.agent, Provider::openai);
  const auto login_file =
      key || key_variable(run.agent, Provider::openai).empty() ? std::nullopt : CodexLogin::find(run.scratch);
  sys::write_file(home / "config.toml", codex_configuration(run, key.has_value(), login_file.has_value()));
  std::optional<CodexLogin> login;
  if (login_file) login.emplace(*login_file, home / "auth.json");

  std::vector<std::string> arguments = {"codex", "exec", "--json", "--strict-config", "--ignore-rules"};
  arguments.insert(arguments.end(), {"--skip-git-repo-check", "-m", model_of(run.agent)});
  const std::string_view mode = run.develops() ? "workspace-write" : "read-only";
  if (!flags_choose_sandbox(run.agent)) {
    arguments.insert(arguments.end(), {"-s", std::string(run.agent.sandbox ? mode : "danger-full-access")});
  }
  if (!run.develops()) {
    sys::write_file(run.scratch / "schema.json", run.schema);
    arguments.insert(arguments.end(), {"--output-schema", (run.scratch / "schema.json").string()});
  }
  auto command = run.command(std::move(arguments));
  command.arguments.emplace_back("-");
  isolate_codex(run.scratch, command.environment);
  if (key) command.environment["OPENAI_API_KEY"] = *key;

  CodexSpend spend(home / "sessions", run.agent);
  bool over_budget = false;
  command.keep_going = [&] {
    over_budget = spend.so_far().cost_usd > run.max_cost;
    return !over_budget;
  };
  const auto finished = sys::run(command);
  auto reply = read_codex_output(run, finished);
  if (const auto& logged = spend.so_far(); logged.cost_usd >= reply.usage.cost_usd * 0.999) reply.usage = logged;
  // A request that was under way when codex was ended is in no log.
  if (over_budget && reply.failure) {
    reply.failure = out_of_money(run.agent, run.max_cost);
    reply.usage.cost_usd += spend.last_request_usd();
  } else if (finished.timed_out || finished.code > 128) {
    reply.usage.cost_usd = std::max(reply.usage.cost_usd, run.worst_cost());
  }
  return reply;
}

}  // namespace cs::agents
