#include <fmt/format.h>

#include <sstream>

#include "standin/github/api.hpp"

namespace standin::gh {
namespace {

std::pair<const Run*, const Job*> find_job(const Repo& repo, Id id) {
  for (const Run& run : repo.runs) {
    for (const Job& job : run.jobs) {
      if (job.id == id) return {&run, &job};
    }
  }
  not_found();
}

Response combined_status(Call& call) {
  const std::string sha = call.commit(call.params["ref"]);
  Json statuses = Json::array();
  std::set<std::string> states;
  for (const Status* status : latest_statuses(call.repo, sha)) {
    statuses.push_back(status_json(call, *status));
    states.insert(status->state == "error" ? "failure" : status->state);
  }
  const char* state = states.contains("failure")                     ? "failure"
                      : states.empty() || states.contains("pending") ? "pending"
                                                                     : "success";
  Response response = paged(call, statuses, "statuses");
  Json json = Json::parse(response.body);
  json.update({{"state", state},
               {"sha", sha},
               {"repository", repo_json(call.site, call.repo)},
               {"commit_url", api_url(call, "/commits/" + sha)},
               {"url", api_url(call, "/commits/" + sha + "/status")}});
  response.body = json.dump();
  return response;
}

Response list_annotations(Call& call) {
  Json list = Json::array();
  for (const Annotation& each : find_job(call.repo, call.id("id")).second->annotations) {
    list.push_back({{"path", each.path},
                    {"blob_href", web_url(call, "/blob")},
                    {"start_line", each.line},
                    {"end_line", each.line},
                    {"start_column", nullptr},
                    {"end_column", nullptr},
                    {"annotation_level", each.level},
                    {"title", ""},
                    {"message", each.message},
                    {"raw_details", ""}});
  }
  return paged(call, list);
}

void add_actions_routes(Api& api) {
  api.repo_route("GET", "/actions/runs", "actions", [](Call& call) {
    Json list = Json::array();
    for (auto run = call.repo.runs.rbegin(); run != call.repo.runs.rend(); ++run) {
      if (run->app == "github-actions") list.push_back(run_json(call, *run));
    }
    return paged(call, list, "workflow_runs");
  });
  api.repo_route("GET", "/actions/runs/{id}/attempts/{attempt}", "actions", [](Call& call) {
    Run run = find_run(call.repo, call.id("id"));
    if (call.id("attempt") > run.attempt) not_found();
    if (call.id("attempt") < run.attempt) {
      run.status = "completed";
      run.conclusion = "failure";
      run.attempt = static_cast<int>(call.id("attempt"));
    }
    return ok(run_json(call, run));
  });
  api.repo_route("GET", "/actions/jobs/{id}/logs", "actions", [](Call& call) {
    if (!find_job(call.repo, call.id("id")).second->log) throw Refusal(410, "Server Error");
    return Response{
        302, "", {{"Location", fmt::format("{}/_logs/{}/{}", call.site.server_url, call.repo.name, call.id("id"))}}};
  });
}

}  // namespace

Response answer_log_download(Site& site, const Request& request) {
  const std::size_t start = std::string_view("/_logs/").size(), slash = request.path.rfind('/');
  const Job& job =
      *find_job(*find_repo(site, request.path.substr(start, slash - start)), std::stoll(request.path.substr(slash + 1)))
           .second;
  const std::string time = time_json(job.started_at).get<std::string>().substr(0, 19);
  std::string log = "\xEF\xBB\xBF";
  std::istringstream lines(job.log.value());
  for (std::string line; std::getline(lines, line);)
    log += fmt::format("{}.{:07}Z {}\n", time, log.size() % 10'000'000, line);
  return {200, log, {{"Content-Type", "text/plain"}}};
}

void add_check_routes(Api& api) {
  api.repo_route("POST", "/statuses/{sha}", "statuses", [](Call& call) {
    const auto text = [&](const char* key) {
      return call.body[key].is_null() ? "" : call.body[key].get<std::string>();
    };
    return created(status_json(call, add_status(call, {0, call.params["sha"], call.body.value("context", "default"),
                                                       text("state"), text("description"), text("target_url")})));
  });
  api.repo_route("GET", "/commits/{ref*}/status", "statuses", combined_status);
  api.repo_route("GET", "/commits/{ref*}/statuses", "statuses", [](Call& call) {
    const std::string sha = call.commit(call.params["ref"]);
    Json list = Json::array();
    for (const Status& status : call.repo.statuses) {
      if (status.sha == sha) list.insert(list.begin(), status_json(call, status));
    }
    return paged(call, list);
  });
  api.repo_route("GET", "/commits/{ref*}/check-runs", "checks", [](Call& call) {
    const std::string sha = call.commit(call.params["ref"]);
    Json list = Json::array();
    for (const Run& run : call.repo.runs) {
      for (const Job& job : run.jobs) {
        if (run.sha == sha) list.push_back(check_run_json(call, run, job));
      }
    }
    return paged(call, list, "check_runs");
  });
  api.repo_route("GET", "/check-runs/{id}/annotations", "checks", list_annotations);
  add_actions_routes(api);
}

}  // namespace standin::gh
