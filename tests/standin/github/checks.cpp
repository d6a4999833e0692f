// Commit statuses, check runs and Actions runs.
#include "standin/github/objects.hpp"
#include "standin/github/shapes.hpp"

namespace standin::gh {

Status& add_status(const Act& act, Status status) {
  static const std::set<std::string> states{"error", "failure", "pending", "success"};
  if (resolve(act.repo, status.sha) != status.sha) throw Refusal(422, "No commit found for SHA: " + status.sha);
  if (!states.contains(status.state)) invalid("Status", "state is not included in the list");
  int length = 0;
  for (const char byte : status.description) {
    length += (byte & 0xC0) != 0x80;
    if ((byte & 0xF8) == 0xF0) invalid("Status", "description doesn't accept 4-byte Unicode");
  }
  if (length > 140) invalid("Status", "description is too long (maximum is 140 characters)");
  if (!status.url.empty() && !status.url.starts_with("http")) invalid("Status", "target_url must use http(s) scheme");
  status.id = act.site.next_id();
  status.by = act.by.login;
  status.at = act.site.now();
  Status& stored = act.repo.statuses.emplace_back(status);

  Json payload = status_json(act, stored);
  payload.update({{"sha", stored.sha}, {"name", act.repo.name}, {"branches", Json::array()}});
  for (const auto& [branch, tip] : act.repo.branches) {
    if (tip == stored.sha) payload["branches"].push_back({{"name", branch}, {"commit", {{"sha", tip}}}});
  }
  emit(act, "status", "", payload).sha = stored.sha;
  run_auto_merges(act);
  return stored;
}

std::vector<const Status*> latest_statuses(const Repo& repo, Text sha) {
  std::vector<const Status*> latest;
  for (const Status& status : repo.statuses) {
    if (status.sha != sha) continue;
    std::erase_if(latest, [&](const Status* older) { return lower(older->context) == lower(status.context); });
    latest.push_back(&status);
  }
  return latest;
}

Run& find_run(Repo& repo, Id id) {
  for (Run& run : repo.runs) {
    if (run.id == id) return run;
  }
  not_found();
}

Run& start_run(const Act& act, Run run) {
  run.id = act.site.next_id();
  run.created_at = run.updated_at = act.site.now();
  for (const auto& [number, pull] : act.repo.pulls) {
    if (run.branch.empty() && pull.head == run.sha) run.branch = pull.branch;
  }
  if (run.branch.empty()) run.branch = act.repo.default_branch;
  return act.repo.runs.emplace_back(std::move(run));
}

Job& add_job(const Act& act, Run& run, Job job) {
  job.id = act.site.next_id();
  job.started_at = act.site.now();
  job.completed_at = job.conclusion.empty() ? 0 : job.started_at;
  return run.jobs.emplace_back(std::move(job));
}

void finish_run(const Act& act, Run& run, Text conclusion) {
  run.status = "completed";
  run.conclusion = conclusion;
  run.updated_at = act.site.now();
  for (Job& job : run.jobs) {
    if (job.conclusion.empty()) job.conclusion = conclusion;
    if (!job.completed_at) job.completed_at = run.updated_at;
  }
  const Act starter{act.site, act.repo, {run.by}};
  const Json json = run_json(act, run);
  Json suite{{"id", run.id}, {"app", {{"slug", run.app}}}};
  for (const char* key : {"head_sha", "head_branch", "status", "conclusion", "pull_requests"}) suite[key] = json[key];
  Event& event = run.app == "github-actions"  // which fires neither check_suite nor check_run
                     ? emit(starter, "workflow_run", "completed",
                            {{"workflow_run", json}, {"workflow", {{"name", run.workflow}, {"path", json["path"]}}}})
                     : emit(starter, "check_suite", "completed", {{"check_suite", suite}});
  event.sha = run.sha;
  event.id = run.id;
  if (!json["pull_requests"].empty()) event.number = json["pull_requests"][0]["number"];
  run_auto_merges(act);
}

Run& run_ci(const Act& act, const Run& wanted, const Job& job) {
  Run* run = nullptr;
  for (Run& earlier : act.repo.runs) {
    if (earlier.sha == wanted.sha && earlier.workflow == wanted.workflow && earlier.app == wanted.app &&
        earlier.event == wanted.event)
      run = &earlier;
  }
  if (run) {
    run->attempt += run->status == "completed";
    run->status = "in_progress";
    run->conclusion.clear();
    std::erase_if(run->jobs, [&](const Job& earlier) { return earlier.name == job.name; });
  } else {
    run = &start_run(act, wanted);
  }
  add_job(act, *run, job);
  std::string conclusion = "success";
  for (const Job& each : run->jobs) {
    if (each.conclusion.empty()) return *run;
    if (each.conclusion != "success" && conclusion != "failure") conclusion = each.conclusion;
  }
  finish_run(act, *run, conclusion);
  return *run;
}

void start_pull_ci(const Act& act, const Pull& pull) {
  if (!act.repo.ci) return;
  const Run run{.sha = pull.head, .branch = pull.branch, .by = act.by.login};
  if (act.by.kind == TokenKind::actions) {
    Run& waiting = start_run(act, run);
    waiting.status = "completed";
    waiting.conclusion = "action_required";
  } else {
    run_ci(act, run, act.repo.ci(pull.head));
  }
}

}  // namespace standin::gh
