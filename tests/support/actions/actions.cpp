#include "support/actions/actions.hpp"

#include <fmt/format.h>

#include <sstream>

#include "support/actions/expression.hpp"
#include "support/actions/yaml.hpp"

namespace rig {
namespace {

using standin::gh::Event;

Json as_list(const Json& value) {
  return value.is_array() ? value : value.is_null() ? Json::array() : Json::array({value});
}

bool list_has(const Json& list, const Json& value) {
  const Json items = as_list(list);
  return std::find(items.begin(), items.end(), value) != items.end();
}

bool is_triggered(const Json& on, const Event& event) {
  if (!on.is_object() || !on.contains(event.name)) return list_has(on, event.name);
  const Json& filter = on[event.name];
  if (event.name == "schedule") return list_has(filter, {{"cron", event.payload["schedule"]}});
  const Json action = event.payload.value("action", Json());
  for (const auto& [key, wanted] : filter.items()) {
    if (key != "types" && key != "workflows" && key != "inputs")
      throw std::runtime_error("The simulator has no filter " + key);
  }
  if (filter.contains("workflows") && !list_has(filter["workflows"], event.payload["workflow_run"]["name"]))
    return false;
  if (filter.contains("types")) return list_has(filter["types"], action);
  return event.name != "pull_request" || list_has({"opened", "synchronize", "reopened"}, action);
}

int times_a_day(const std::string& cron) {
  std::istringstream fields(cron);
  int times = 1;
  for (const int range : {60, 24}) {
    std::string field;
    fields >> field;
    times *= field == "*"              ? range
             : field.starts_with("*/") ? range / std::stoi(field.substr(2))
                                       : occurrences(field, ",") + 1;
  }
  return times;
}

Env texts_of(const Json& values) {
  Env texts;
  for (const auto& [name, value] : values.items()) texts[name] = as_text(value);
  return texts;
}

Env token_permissions(const Json& workflow, const Json& job, const std::optional<Env>& ceiling) {
  Env granted;
  for (auto [name, level] : texts_of(job.value("permissions", workflow.at("permissions")))) {
    std::string key = name;
    std::replace(key.begin(), key.end(), '-', '_');
    if (ceiling && (!ceiling->contains(key) || (level == "write" && ceiling->at(key) != level))) {
      throw std::runtime_error(
          fmt::format("A called job asks for {}: {}, which its caller does not allow", name, level));
    }
    granted[key] = level;
  }
  return granted;
}

// The runner drops a job's output that holds any line of a secret.
Json without_secrets(Json outputs, const Json& secrets) {
  for (const auto& [name, secret] : texts_of(secrets)) {
    std::istringstream lines(secret);
    for (std::string line; std::getline(lines >> std::ws, line);) {
      for (Json& output : outputs) {
        if (contains(as_text(output), line)) output = nullptr;
      }
    }
  }
  return outputs;
}

void copy_files(const Path& from, const Path& folder) {
  std::filesystem::create_directories(folder);
  if (std::filesystem::exists(from))
    std::filesystem::copy(from, folder,
                          std::filesystem::copy_options::recursive | std::filesystem::copy_options::overwrite_existing);
}

}  // namespace

struct Actions::Run {
  Actions& actions;
  const Event& event;
  standin::Hosted repo;
  const Json& workflows;
  std::string file;
  ActionsRun run;
  TempDir artifacts;

  // Gives the step's outputs, or nothing if it failed.
  std::optional<Env> step(const Json& spec, const Json& contexts, Command command, JobRecord& record) {
    const std::string uses = spec.value("uses", "");
    Env with = texts_of(interpolate(spec.value("with", Json::object()), contexts));
    if (uses.starts_with("actions/cache")) return Env{{"cache-hit", "true"}};  // so nothing is downloaded
    if (uses.starts_with("actions/upload-artifact")) {
      std::filesystem::remove_all(artifacts / with["name"]);
      if (std::filesystem::exists(with["path"])) copy_files(with["path"], artifacts / with["name"]);
      return Env{};
    }
    if (uses.starts_with("actions/download-artifact")) {
      copy_files(artifacts / with["name"], with["path"]);
      return std::filesystem::exists(artifacts / with["name"]) ? std::optional(Env{}) : std::nullopt;
    }
    if (uses.empty()) {
      command.argv = {"bash", "-e", "-c", as_text(interpolate(spec.at("run"), contexts))};
    } else if (contains(uses, "/countersign@")) {
      std::istringstream words(with.contains("args") ? with["args"] : "step");
      for (std::string word; words >> word;) command.argv.push_back(word);
    } else {
      throw std::runtime_error("The simulator has no action " + uses);
    }
    for (const Json& values : {contexts["env"], interpolate(spec.value("env", Json::object()), contexts)}) {
      for (const auto& [name, value] : texts_of(values)) command.env[name] = value;
    }
    write_file(command.env["GITHUB_OUTPUT"], "");
    Result result = actions.run_step(command);
    result.outputs = parse_outputs(read_file(command.env["GITHUB_OUTPUT"]));
    if (!uses.empty() || result.exit_code != 0) record.result = result;
    return result.exit_code == 0 ? std::optional(result.outputs) : std::nullopt;
  }

  Json job(const Json& workflow, const Json& spec, const std::string& name, Json contexts, const Env& permissions) {
    const std::string action = event.payload.value("action", "");
    JobRecord record{repo->name, file, name, event.name + (action.empty() ? "" : "." + action)};
    Command command = run.command({}, {.name = name, .permissions = permissions});
    const std::string temp = command.env.at("RUNNER_TEMP");
    contexts["github"]["token"] = command.env.at("GITHUB_TOKEN");
    std::erase_if(command.env, [](const auto& variable) { return is_secret_name(variable.first); });
    command.env.insert({{"RUNNER_ENVIRONMENT", "self-hosted"}, {"GITHUB_PATH", temp + "/../path"}});
    contexts.update(
        {{"runner", {{"temp", temp}, {"os", "Linux"}, {"arch", "X64"}}}, {"steps", Json::object()}, {"success", true}});
    contexts["env"] = interpolate(workflow.value("env", Json::object()), contexts);
    contexts["env"].update(interpolate(spec.value("env", Json::object()), contexts));

    for (const Json& each : spec.at("steps")) {
      if (!condition_holds(each.value("if", Json()), contexts)) continue;
      const auto outputs = step(each, contexts, command, record);
      if (!outputs) contexts["success"] = record.passed = false;
      contexts["steps"][each.value("id", "")]["outputs"] = outputs.value_or(record.result.outputs);
    }
    record.result.summary = run.collect(command, {.exit_code = !record.passed}).summary;
    actions.jobs.push_back(record);
    if (actions.on_job) actions.on_job(record);
    return {{"result", record.passed ? "success" : "failure"},
            {"outputs",
             without_secrets(interpolate(spec.value("outputs", Json::object()), contexts), contexts["secrets"])}};
  }

  Json call(const Json& spec, const std::string& name, Json contexts, const Env& permissions) {
    const Json& called = workflows.at(Path(spec["uses"].get<std::string>()).filename().string());
    const Json declared = member(called.at("on").at("workflow_call"), "inputs");
    Json inputs = interpolate(spec.value("with", Json::object()), contexts);
    for (const auto& [input, details] : declared.items()) inputs.emplace(input, details.value("default", Json()));
    if (const Json secrets = spec.value("secrets", Json::object()); secrets != "inherit")
      contexts["secrets"] = interpolate(secrets, contexts);
    contexts["inputs"] = inputs;
    return {{"result", all_jobs(called, name + " / ", contexts, permissions)}};
  }

  static Json member(const Json& object, const char* key) {
    return object.contains(key) ? object[key] : Json::object();
  }

  Json outcome_of(const Json& workflow, const std::string& id, const std::string& prefix, Json contexts,
                  const std::optional<Env>& ceiling) {
    const Json& spec = workflow["jobs"][id];
    const std::string name = prefix + spec.value("name", id);
    const Env permissions = token_permissions(workflow, spec, ceiling);
    if (!condition_holds(spec.value("if", Json()), contexts)) {
      repo.finish_job(run.id(), repo.start_job(run.id(), name), "skipped");
      return {{"result", "skipped"}};
    }
    const Json matrix = interpolate(member(member(spec, "strategy"), "matrix"), contexts);
    if (matrix.size() > 1) throw std::runtime_error("The simulator has no matrix of two dimensions");
    Json outcome;
    for (const Json& value : matrix.empty() ? Json::array({nullptr}) : matrix.front()) {
      if (!matrix.empty()) contexts["matrix"][matrix.begin().key()] = value;
      const Json latest = spec.contains("uses") ? call(spec, name, contexts, permissions)
                                                : job(workflow, spec, name, contexts, permissions);
      if (outcome["result"] != "failure") outcome = latest;
    }
    return outcome;
  }

  std::string all_jobs(const Json& workflow, const std::string& prefix, Json contexts,
                       const std::optional<Env>& ceiling) {
    Json done = Json::object();
    std::string conclusion = "skipped";
    while (done.size() < workflow.at("jobs").size()) {
      for (const auto& [id, spec] : workflow["jobs"].items()) {
        const Json needs = as_list(spec.value("needs", Json()));
        if (done.contains(id) ||
            !std::all_of(needs.begin(), needs.end(), [&](const Json& need) { return done.contains(need); }))
          continue;
        contexts["needs"] = done;
        contexts["success"] = std::all_of(needs.begin(), needs.end(), [&](const Json& need) {
          return done[need.get<std::string>()]["result"] == "success";
        });
        done[id] = outcome_of(workflow, id, prefix, contexts, ceiling);
        if (conclusion != "failure" && done[id]["result"] != "skipped") conclusion = done[id]["result"];
      }
    }
    return conclusion;
  }

  void start() {
    Json contexts{{"github",
                   {{"event_name", event.name},
                    {"event", event.payload},
                    {"repository", repo->name},
                    {"actor", member(event.payload, "sender").value("login", "")}}},
                  {"inputs", member(event.payload, "inputs")},
                  {"secrets", Json::object()},
                  {"vars", repo->variables}};
    for (const auto& [name, value] : actions.world_.env) {
      if (!is_secret_name(name) || name == "GITHUB_TOKEN") continue;
      if (name.ends_with("_APP_ID")) contexts["vars"][name] = value;
      if (!lacks_secrets(event)) contexts["secrets"][name] = value;
    }
    run.finish(all_jobs(workflows[file], "", contexts, std::nullopt));
  }
};

std::ostream& operator<<(std::ostream& out, const std::vector<JobRecord>& jobs) {
  for (const JobRecord& job : jobs) out << "== " << job.event << ": " << job.name << ", " << job.result << "\n";
  return out;
}

Files shipped_workflows() {
  Files files;
  for (const auto& entry : std::filesystem::directory_iterator(source_tree() / "workflows")) {
    if (entry.path().extension() == ".yml")
      files[".github/workflows/" + entry.path().filename().string()] = read_file(entry.path());
  }
  return files;
}

Actions::Actions(World& world) : world_(world) {
  if (workflows_of(world.repo).empty()) {
    Files files = shipped_workflows();
    std::erase_if(files,
                  [](const auto& file) { return contains(*file.second, "args: forward"); });  // for a hub's products
    world.repo.commit(world.repo->default_branch, files, "Install countersign");
  }
  world.github.take_events();
}

const Json& Actions::workflows_of(const standin::Hosted& repo) {
  const std::string tip = repo.tip(repo->default_branch);
  if (workflows_.contains(tip)) return workflows_[tip];
  Json& found = workflows_[tip] = Json::object();
  const std::string listing =
      try_git(repo->path, {"ls-tree", "--format=%(objectname) %(path)", tip + ":.github/workflows"}).out;
  std::istringstream blobs(try_git(repo->path, {"cat-file", "--batch=%(objectsize) %(rest)"}, listing).out);
  std::string name;
  for (std::size_t size = 0; blobs >> size >> name;) {
    std::string text(size, '\0');
    blobs.ignore().read(text.data(), static_cast<std::streamsize>(size));
    if (contains(text, "countersign")) found[name] = parse_yaml(text);  // the repository's own CI is scripted
  }
  return found;
}

void Actions::deliver(const Event& event) {
  const standin::Hosted repo = world_.github.repo(event.repo);
  const Json& workflows = workflows_of(repo);
  for (const auto& [file, workflow] : workflows.items()) {
    if (is_triggered(workflow.at("on"), event))
      Run{*this, event, repo, workflows, file, {world_, event, workflow.value("name", file)}}.start();
  }
}

bool Actions::finish_slow_ci() {
  bool ran = false;
  for (auto& [name, repo] : world_.github.site.repos) {
    for (const auto& [number, pull] : repo.pulls) {
      const std::string head = pull.head;
      const auto is_its_ci = [&](const standin::gh::Run& run) { return run.sha == head && run.workflow == "CI"; };
      if (!slow_ci || !pull.open() || std::any_of(repo.runs.begin(), repo.runs.end(), is_its_ci)) continue;
      world_.github.repo(name).ci(head, slow_ci(head));
      ran = true;
    }
  }
  return ran;
}

void Actions::settle() {
  for (int wave = 0; wave < 60; ++wave) {
    const auto events = world_.github.take_events();
    if (events.empty() && !finish_slow_ci()) return;
    for (const Event& event : events) {
      // Such a run sleeps until a pause is over, and there is no fake clock.
      if (event.payload.value("/client_payload/wait"_json_pointer, Json()) != true) deliver(event);
    }
  }
  throw std::runtime_error((std::ostringstream() << "The workflows never came to rest:\n" << jobs).str());
}

void Actions::pass_a_day() {
  for (const auto& [name, model] : world_.github.site.repos) {
    const standin::Hosted repo = world_.github.repo(name);
    for (const Json& workflow : workflows_of(repo)) {
      for (const Json& entry : Run::member(workflow["on"], "schedule")) {
        for (int times = times_a_day(entry.at("cron")); times > 0; --times) repo.schedule(entry.at("cron"));
      }
    }
  }
  settle();
}

Result Actions::run_step(const Command& command) {
  std::unique_lock lock(mutex_);
  Process process(command);
  running_ = &process;
  lock.unlock();
  Result result = process.wait();
  world_.github.server.wait_idle();  // a killed step's last request may still take effect
  lock.lock();
  running_ = nullptr;
  return result;
}

void Actions::kill_job() {
  const std::lock_guard lock(mutex_);
  if (running_) running_->signal();
}

}  // namespace rig
