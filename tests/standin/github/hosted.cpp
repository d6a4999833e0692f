#include <fmt/format.h>

#include "standin/github/github.hpp"
#include "standin/github/shapes.hpp"

namespace standin {
namespace {

// Holds GitHub still while one person acts, and finds the event that they caused.
struct Turn : gh::Act {
  Turn(GitHub& github, gh::Repo& where, const std::string& login)
      : Act{github.site,
            where,
            {login, login == gh::actions_bot ? gh::TokenKind::actions
                    : gh::is_bot(login)      ? gh::TokenKind::app
                                             : gh::TokenKind::personal}},
        lock(github.mutex),
        first(site.events.size()) {}

  gh::Event caused(const std::string& name = "") const {
    for (std::size_t i = first; i < site.events.size(); ++i) {
      if (name.empty() || site.events[i].name == name) return site.events[i];
    }
    return {};
  }

  std::lock_guard<std::recursive_mutex> lock;
  std::size_t first;
};

// As on GitHub, a fork shares its parent's objects.
Hosted fork_of(GitHub& github, const gh::Repo& parent, const std::string& owner) {
  const std::string name = owner + parent.name.substr(parent.name.find('/'));
  if (gh::find_repo(github.site, name)) return github.repo(name);
  const Hosted fork = github.create(name, {});
  std::filesystem::remove(fork->path / "objects");
  std::filesystem::create_directory_symlink(parent.path / "objects", fork->path / "objects");
  fork->parent = parent.name;
  fork->collaborators = {{owner, gh::Access::admin}};
  return fork;
}

}  // namespace

std::string Hosted::url(Text token) const {
  std::string url = fmt::format("{}/{}.git", github_->site.server_url, repo_->name);
  return token.empty() ? url : url.insert(url.find("//") + 2, "x-access-token:" + token + "@");
}

gh::Issue& Hosted::issue(int number) const { return Turn(*github_, *repo_, "").item(number); }
gh::Run& Hosted::run(gh::Id id) const { return gh::find_run(Turn(*github_, *repo_, "").repo, id); }

std::optional<gh::Status> Hosted::status(Text sha, Text context) const {
  const Turn turn(*github_, *repo_, "");
  for (const gh::Status* status : gh::latest_statuses(*repo_, sha)) {
    if (status->context == context) return *status;
  }
  return std::nullopt;
}

std::string Hosted::tip(Text branch) const {
  const Turn turn(*github_, *repo_, "");
  return repo_->branches.contains(branch) ? repo_->branches.at(branch) : "";
}

gh::Event Hosted::commit(Text branch, const rig::Files& files, Text message, Text by) const {
  const Turn turn(*github_, *repo_, by);
  const Hosted origin = repo_->parent.empty() ? *this : github_->repo(repo_->parent);
  gh::branch_moved(turn, branch,
                   rig::commit_to(repo_->path, branch, files, message, origin.tip(origin->default_branch), by));
  return turn.caused();
}

void Hosted::sync(Text by) const { gh::sync_branches(Turn(*github_, *repo_, by)); }

gh::Event Hosted::open_pull(const NewPull& pull) const {
  const Turn turn(*github_, *repo_, pull.by);
  const std::string branch = pull.branch.empty() ? fmt::format("change-{}", repo_->last_number + 1) : pull.branch;
  const std::string base = pull.base.empty() ? repo_->default_branch : pull.base;
  const Hosted source = pull.fork ? fork_of(*github_, *repo_, pull.by) : *this;
  if (!pull.files.empty()) {
    const std::string sha = rig::commit_to(source->path, branch, pull.files,
                                           pull.message.empty() ? pull.title : pull.message, tip(base), pull.by);
    gh::branch_moved({turn.site, *source.repo_, turn.by}, branch, sha);
  }
  const int number = gh::create_pull(turn, {{"title", pull.title},
                                            {"body", pull.body},
                                            {"base", base},
                                            {"draft", pull.draft},
                                            {"head", pull.fork ? pull.by + ":" + branch : branch}})
                         .number;
  for (Text name : pull.labels) label(number, name);
  return turn.caused("pull_request");
}

gh::Event Hosted::push(int number, const rig::Files& files, Text message, Text by) const {
  const Turn turn(*github_, *repo_, by);
  github_->repo(pull(number).head_repo).commit(pull(number).branch, files, message, by);
  return turn.caused("pull_request");
}

gh::Event Hosted::open_issue(const NewIssue& issue) const {
  const Turn turn(*github_, *repo_, issue.by);
  gh::create_issue(turn, issue.title, issue.body, issue.labels);
  return turn.caused();
}

gh::Event Hosted::edit(int number, const Json& fields, Text by) const {
  const Turn turn(*github_, *repo_, by);
  gh::edit_item(turn, issue(number), fields);
  return turn.caused();
}

gh::Event Hosted::set_draft(int number, bool draft, Text by) const {
  const Turn turn(*github_, *repo_, by);
  pull(number).draft = draft;
  return gh::emit_about(turn, pull(number), draft ? "converted_to_draft" : "ready_for_review");
}

gh::Event Hosted::label(int number, Text name, Text by) const {
  const Turn turn(*github_, *repo_, by);
  gh::add_label(turn, issue(number), name);
  return turn.caused();
}

gh::Event Hosted::unlabel(int number, Text name, Text by) const {
  const Turn turn(*github_, *repo_, by);
  gh::remove_label(turn, issue(number), name);
  return turn.caused();
}

gh::Event Hosted::comment(int number, Text body, Text by) const {
  const Turn turn(*github_, *repo_, by);
  gh::add_comment(turn, issue(number), body);
  return turn.caused();
}

void Hosted::edit_comment(gh::Id id, Text body, Text by) const {
  const Turn turn(*github_, *repo_, by);
  gh::rewrite(turn, *gh::find_comment(*repo_, id).second, body);
}

gh::Event Hosted::review(int number, Text verdict, Text body, Text by,
                         const std::vector<gh::InlineComment>& comments) const {
  const Turn turn(*github_, *repo_, by);
  Json fields{{"event", verdict}, {"body", body}, {"comments", Json::array()}};
  for (const gh::InlineComment& each : comments) {
    fields["comments"].push_back({{"path", each.path},
                                  {"line", each.line},
                                  {"body", each.body},
                                  {"start_line", each.start_line},
                                  {"side", each.side}});
  }
  gh::add_review(turn, pull(number), fields);
  return turn.caused();
}

gh::Event Hosted::dismiss_review(int number, gh::Id review, Text by) const {
  const Turn turn(*github_, *repo_, by);
  gh::dismiss_review(turn, pull(number), gh::find_review(pull(number), review));
  return turn.caused();
}

gh::Event Hosted::merge(int number, Text by, Text method) const {
  const Turn turn(*github_, *repo_, by);
  gh::merge_pull(turn, pull(number), {{"merge_method", method}});
  return turn.caused("pull_request");
}

void Hosted::drain_merge_queue() const {
  const Turn turn(*github_, *repo_, "github-merge-queue[bot]");
  for (auto& [number, pull] : repo_->pulls) {
    if (pull.queued) gh::merge_pull(turn, pull, {{"merge_method", "squash"}, {"from_queue", true}});
  }
}

gh::Event Hosted::ci(Text sha, const gh::Job& job, gh::Run run) const {
  const Turn turn(*github_, *repo_, run.by);
  run.sha = sha;
  const gh::Id id = gh::run_ci(turn, run, job).id;
  gh::Event event = turn.caused();
  event.id = id;
  return event;
}

gh::Event Hosted::fail_ci(int number, Text log) const {
  return ci(pull(number).head, {.conclusion = "failure", .log = log});
}

gh::Id Hosted::start_run(const gh::Run& run) const { return gh::start_run(Turn(*github_, *repo_, run.by), run).id; }

gh::Id Hosted::start_job(gh::Id id, Text name) const {
  const Turn turn(*github_, *repo_, "");
  return gh::add_job(turn, run(id), {name, ""}).id;
}

void Hosted::finish_job(gh::Id id, gh::Id job, Text conclusion) const {
  const Turn turn(*github_, *repo_, "");
  for (gh::Job& each : run(id).jobs) {
    if (each.id != job) continue;
    each.conclusion = conclusion;
    each.completed_at = turn.site.now();
  }
}

gh::Event Hosted::finish_run(gh::Id id, Text conclusion) const {
  const Turn turn(*github_, *repo_, "");
  gh::finish_run(turn, run(id), conclusion);
  return turn.caused();
}

gh::Event Hosted::set_status(Text sha, Text context, Text state, Text description, Text by) const {
  const Turn turn(*github_, *repo_, by);
  gh::add_status(turn, {0, sha, context, state, description});
  return turn.caused();
}

gh::Event Hosted::deploy(gh::Deployment deployment) const {
  const Turn turn(*github_, *repo_, deployment.by);
  deployment.id = turn.site.next_id();
  deployment.at = turn.site.now();
  repo_->deployments.push_back(deployment);
  gh::Event& event = gh::emit(turn, "deployment_status", "created",
                              {{"deployment", gh::deployment_json(turn, deployment)},
                               {"deployment_status", gh::deployment_status_json(turn, deployment)}});
  event.sha = deployment.sha;
  event.id = deployment.id;
  return event;
}

gh::Event Hosted::dispatch(Text type, const Json& payload, Text by) const {
  const Turn turn(*github_, *repo_, by);
  gh::dispatch(turn, type, payload);
  return turn.caused();
}

gh::Event Hosted::workflow_dispatch(const Json& inputs, Text by) const {
  return gh::emit(Turn(*github_, *repo_, by), "workflow_dispatch", "",
                  {{"inputs", inputs}, {"ref", "refs/heads/" + repo_->default_branch}});
}

gh::Event Hosted::schedule(Text cron) const {
  const Turn turn(*github_, *repo_, "maintainer");
  gh::Event& event = gh::emit(turn, "schedule", "", {{"schedule", cron}});
  event.payload.erase("sender");
  return event;
}

}  // namespace standin
