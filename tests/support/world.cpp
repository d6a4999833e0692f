#include "support/world.hpp"

#include <fmt/format.h>

#include <array>
#include <sstream>

namespace rig {
namespace {

Env at_most_read(const std::optional<Env>& permissions) {
  Env reduced = permissions.value_or(
      Env{{"contents", ""}, {"pull_requests", ""}, {"issues", ""}, {"statuses", ""}, {"checks", ""}, {"actions", ""}});
  for (auto& [name, level] : reduced) level = level == "none" ? level : "read";
  return reduced;
}

std::string sender_of(const standin::gh::Event& event) {
  return event.payload.value("/sender/login"_json_pointer, "maintainer");
}

}  // namespace

bool lacks_secrets(const standin::gh::Event& event) {
  if (!event.name.starts_with("pull_request") || !event.payload.contains("pull_request")) return false;
  const Json& pull = event.payload["pull_request"];
  return pull.value("/head/repo/full_name"_json_pointer, event.repo) != event.repo ||
         pull.value("/user/login"_json_pointer, "") == "dependabot[bot]";
}

bool is_secret_name(std::string_view name) {
  const std::array endings{"_KEY", "_TOKEN", "_PAT", "_APP_ID", "_AUTH_JSON", "_WEBHOOK_URL", "_CHAT_ID"};
  return std::any_of(endings.begin(), endings.end(), [&](const char* ending) { return name.ends_with(ending); });
}

Env parse_outputs(const std::string& text) {
  Env values;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t equals = line.find('='), arrows = line.find("<<");
    if (line.empty()) continue;
    if (equals < arrows) {
      values[line.substr(0, equals)] = line.substr(equals + 1);
      continue;
    }
    if (arrows == std::string::npos) throw std::runtime_error("Invalid format '" + line + "'");
    std::string value, next;
    while (std::getline(lines, next) && next != line.substr(arrows + 2)) value += next + "\n";
    if (!lines) throw std::runtime_error("Matching delimiter not found for '" + line + "'");
    values[line.substr(0, arrows)] = value.substr(0, value.size() - 1);
  }
  return values;
}

ActionsRun::ActionsRun(World& world, const standin::gh::Event& event, const std::string& workflow)
    : world_(&world), event_(event), repo_(event.repo.empty() ? world.repo : world.github.repo(event.repo)) {
  const bool on_head = event.name.starts_with("pull_request") && !event.sha.empty();
  id_ = repo_.start_run({.workflow = workflow,
                         .event = event.name,
                         .sha = on_head ? event.sha : repo_.tip(repo_->default_branch),
                         .by = sender_of(event)});
}

Command ActionsRun::command(const Args& args, const JobOptions& options) const {
  const standin::gh::Id job = repo_.start_job(id_, options.name);
  const Path runner = world_->dir / fmt::format("job-{}", job);
  for (const char* folder : {"workspace", "temp"}) std::filesystem::create_directories(runner / folder);
  for (const char* file : {"output", "summary"}) write_file(runner / file, "");
  write_file(runner / "event.json", event_.payload.dump());

  const bool limited = lacks_secrets(event_);
  const Path workspace = options.cwd.empty() ? runner / "workspace" : options.cwd;
  const bool on_pull = event_.name.starts_with("pull_request");
  Env env = options.env;
  env.insert({{"CI", "true"},
              {"GITHUB_ACTIONS", "true"},
              {"GITHUB_TOKEN", world_->github.actions_token(
                                   repo_->name, limited ? at_most_read(options.permissions) : options.permissions)},
              {"GITHUB_REPOSITORY", repo_->name},
              {"GITHUB_EVENT_NAME", event_.name},
              {"GITHUB_EVENT_PATH", runner / "event.json"},
              {"GITHUB_ACTOR", sender_of(event_)},
              {"GITHUB_REF",
               on_pull ? fmt::format("refs/pull/{}/merge", event_.number) : "refs/heads/" + repo_->default_branch},
              {"GITHUB_SHA", repo_.run(id_).sha},
              {"GITHUB_WORKFLOW", repo_.run(id_).workflow},
              {"GITHUB_RUN_ID", std::to_string(id_)},
              {"GITHUB_RUN_ATTEMPT", std::to_string(repo_.run(id_).attempt)},
              {"GITHUB_JOB", options.name},
              {"GITHUB_WORKSPACE", workspace},
              {"GITHUB_OUTPUT", runner / "output"},
              {"GITHUB_STEP_SUMMARY", runner / "summary"},
              {"RUNNER_TEMP", runner / "temp"}});
  for (const auto& [name, value] : world_->env) {
    if (limited && is_secret_name(name) && name != "GITHUB_TOKEN") env[name] = "";
  }
  return world_->command(args, {.cwd = workspace, .env = env});
}

Result ActionsRun::collect(const Command& command, Result result) const {
  const Path runner = Path(command.env.at("RUNNER_TEMP")).parent_path();
  result.outputs = parse_outputs(read_file(runner / "output"));
  result.summary = read_file(runner / "summary");
  if (result.summary.size() > 1 << 20) throw std::runtime_error("The step summary is over 1 MiB");
  repo_.finish_job(id_, std::stoll(runner.filename().string().substr(4)),
                   result.exit_code == 0 ? "success" : "failure");
  return result;
}

Result ActionsRun::job(const Args& args, const JobOptions& options) const {
  const Command prepared = command(args, options);
  return collect(prepared, run(prepared));
}

void ActionsRun::finish(const std::string& conclusion) const { repo_.finish_run(id_, conclusion); }

World::World(const Files& files, standin::GitHubOptions options)
    : github(options), repo(github.create("acme/shop", files)) {
  use(github);
  use(models);
  env["GITHUB_TOKEN"] = github.token("maintainer");
  env["GITHUB_REPOSITORY"] = repo->name;
}

void World::configure(const std::string& toml) {
  repo.commit(repo->default_branch, {{".github/countersign.toml", toml}}, "Configure countersign");
}
void World::use_pat() { env["COUNTERSIGN_TOKEN"] = github.token("automation"); }
void World::use_reviewer() { env["COUNTERSIGN_REVIEWER_TOKEN"] = github.token("reviewer"); }

void World::use_app() {
  env["COUNTERSIGN_APP_ID"] = std::to_string(github.site.app.id);
  env["COUNTERSIGN_APP_PRIVATE_KEY"] = standin::GitHub::app_private_key();
}

Checkout World::clone(const Args& options) {
  for (int copy = 1; std::filesystem::exists(cwd = dir / fmt::format("clone-{}", copy));) ++copy;
  Args args = options;
  args.insert(args.end(), {"-c", "http.sslCAInfo=" + env.at("SSL_CERT_FILE"), "-c",
                           "credential.helper=!f() { echo username=x-access-token; echo password=" +
                               github.token("maintainer") + "; }; f"});
  return Checkout::clone(repo.url(), cwd, args);
}

Result World::step(const standin::gh::Event& event, const Args& flags, const JobOptions& options) {
  const ActionsRun run(*this, event);
  Args args = flags;
  args.insert(args.begin(), "step");
  Result result = run.job(args, options);
  run.finish(result.exit_code == 0 ? "success" : "failure");
  return result;
}

void World::write_state(const std::string& text) {
  rig::write_state(repo->path, text);
  repo.sync();
}

void World::edit_state(const std::function<void(Json&)>& edit) {
  rig::edit_state(repo->path, edit);
  repo.sync();
}

}  // namespace rig
