#include "workshop.hpp"

namespace fs = std::filesystem;

namespace {

rig::Path work_folder(const rig::Command& job) { return rig::Path(job.env.at("RUNNER_TEMP")) / "countersign-work"; }

void download(const rig::Path& artifact, const rig::Command& job) {
  if (fs::exists(artifact)) fs::copy(artifact, work_folder(job));
}

// Roughly the workflows' conditions, which have tests of their own.
bool starts_a_job(const standin::gh::Event& event) {
  const auto field = [&](const char* path) { return event.payload.value(Json::json_pointer(path), ""); };
  if (event.name == "workflow_run") return !contains(field("/workflow_run/name"), "countersign");
  if (event.name == "issues") return field("/action") == "labeled" && field("/label/name") != merge_label;
  if (event.name == "issue_comment" || event.name == "pull_request_review")
    return field("/sender/login") != "automation";
  if (event.payload.value(Json::json_pointer("/client_payload/wait"), false)) return false;  // it would really wait
  return event.name == "pull_request" || event.name == "repository_dispatch";
}

}  // namespace

rig::Result Order::work(rig::Env env) {
  env.insert({{"COUNTERSIGN_DIGEST", order["digest"]}, {"COUNTERSIGN_TOKEN", ""}});
  for (const auto* key : {"ANTHROPIC_API_KEY", "OPENAI_API_KEY"}) {
    if (!contains(order["keys"].dump(), key)) env.emplace(key, "");
  }
  const auto job =
      run.command({"work", lease()}, {.name = "countersign work", .permissions = rig::read_only, .env = env});
  download(briefs, job);
  auto result = run.collect(job, rig::run(job));
  if (result.exit_code == 0) {
    upload = work_folder(job);
    digest = result.outputs.at("digest");
  }
  return result;
}

rig::Command Order::publish_command(rig::Env env) const {
  env.emplace("COUNTERSIGN_DIGEST", digest);
  auto job = run.command({"publish", lease()}, {.name = "countersign publish", .env = env});
  download(upload, job);
  return job;
}

rig::Result Order::publish(rig::Env env) const {
  const auto job = publish_command(std::move(env));
  return run.collect(job, rig::run(job));
}

void Order::forge(const std::function<void(Json&)>& edit) {
  auto result = Json::parse(rig::read_file(result_file()));
  edit(result);
  rig::write_file(result_file(), result.dump());
  digest.clear();
}

Workshop::Workshop(const std::string& settings, Agents agents) : agents_(agents) {
  use_pat();
  std::string toml = settings + "\n";
  if (agents == Agents::real_clis) {
    install("claude");
    install("codex");
  } else {
    install("writer", fmt::format(R"(#!/bin/sh
turn=$(ls {0} | grep -c "^$1.prompt")
cat > {0}/$1.prompt.$turn
echo '{{"cost_usd": 0.05}}' > $COUNTERSIGN_USAGE_FILE
[ -f {0}/$1.$turn ] || turn=last
. {0}/$1.$turn
)",
                                  (dir / "writer").string()));
    for (const auto& [name, provider] : {std::pair{"claude", "anthropic"}, {"codex", "openai"}}) {
      toml += fmt::format("[agents.{0}]\nprovider = '{1}'\ncommand = ['writer', '{0}']\n", name, provider);
    }
  }
  for (const auto* name : {"claude", "codex"}) writes(name, {good_cart});
  configure(toml);
  ci_fails_while("BROKEN");
  github.take_events();
}

void Workshop::writes(const std::string& agent, const std::vector<std::string>& commands) {
  if (agents_ == Agents::real_clis) return models.develop(agent, commands);
  auto turn = prompts(agent).size();
  for (const auto& command : commands) rig::write_file(dir / "writer" / fmt::format("{}.{}", agent, turn++), command);
  rig::write_file(dir / "writer" / (agent + ".last"), commands.back());
}

std::vector<std::string> Workshop::prompts(const std::string& agent) const {
  std::vector<std::string> found;
  for (const auto& call : models.calls(agent, "develop")) {
    if (call.turn == 0) found.push_back(call.prompt);
  }
  for (rig::Path file; fs::exists(file = dir / "writer" / fmt::format("{}.prompt.{}", agent, found.size()));) {
    found.push_back(rig::read_file(file));
  }
  return found;
}

standin::gh::Event Workshop::labelled_issue(const std::vector<std::string>& labels) {
  auto event = repo.open_issue({.title = "Add up the cart", .body = "The total must include tax."});
  for (const auto& label : labels) event = repo.label(event.number, label);
  return event;
}

void Workshop::ci_fails_while(const std::string& marker) {
  repo->ci = [this, marker](const std::string& sha) {
    if (!contains(repo.file(sha, "cart.py").value_or(""), marker)) return standin::gh::Job{};
    return standin::gh::Job{.conclusion = "failure", .log = "collecting\n##[error]AssertionError: the cart is empty"};
  };
}

void Workshop::review_blocks(const std::string& marker) {
  models.script_with("", "findings", [=, this](const standin::ModelCall&) {
    const std::lock_guard lock(github.mutex);
    for (const auto& [number, pull] : repo->pulls) {
      const auto cart = repo.file(pull.head, "cart.py").value_or("");
      if (!pull.open() || !contains(cart, marker)) continue;
      const Json finding{{"path", "cart.py"},
                         {"line", 1},
                         {"severity", "blocker"},
                         {"title", "Tax is left out"},
                         {"body", "A taxed item costs too little."}};
      return reply::answer({{"findings", Json::array({finding})}});
    }
    return reply::answer();
  });
}

std::vector<Order> Workshop::claim(const standin::gh::Event& event) {
  const rig::ActionsRun run(*this, event);
  const auto job = run.command();
  const auto result = run.collect(job, rig::run(job));
  if (!result.says("is incomplete")) result.expect();
  std::vector<Order> orders;
  if (result.outputs.contains("work")) {
    for (const auto& order : Json::parse(result.outputs.at("work"))) orders.push_back({run, order, work_folder(job)});
  }
  if (orders.empty()) run.finish();
  return orders;
}

Order Workshop::claim_one(const standin::gh::Event& event) {
  const auto orders = claim(event);
  INFO(state().dump(1));
  REQUIRE(orders.size() == 1);
  return orders.front();
}

void Workshop::carry_out(Order& order) {
  order.work().expect();
  order.publish().expect();
  ++orders_carried_out;
}

void Workshop::settle() {
  for (int waves = 0; waves < 30; ++waves) {
    const auto events = github.take_events();
    if (events.empty()) return;
    for (const auto& event : events) {
      if (!starts_a_job(event)) continue;
      auto orders = claim(event);
      for (auto& order : orders) carry_out(order);
      if (!orders.empty()) orders.front().run.finish();
    }
  }
  FAIL("The events never ran out");
}

int Workshop::agents_pull() {
  auto order = claim_one(labelled_issue());
  github.take_events();
  carry_out(order);
  order.run.finish();
  REQUIRE(repo->pulls.contains(repo->last_number));
  return repo->last_number;
}

Json Workshop::explain(int number) const {
  return run({"explain", "--pr", std::to_string(number), "--format", "json"}).expect().json();
}

std::string Workshop::comments(int number) const {
  std::string all;
  for (const auto& comment : repo.issue(number).comments) all += comment.body + "\n";
  return all;
}

int Workshop::commits_on(const std::string& branch) const {
  return std::stoi(rig::git(repo->path, {"rev-list", "--count", "main.." + branch}));
}
