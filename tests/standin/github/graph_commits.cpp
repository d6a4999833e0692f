// Commits, with their checks and deployments.
#include <fmt/format.h>

#include "standin/github/graph.hpp"
#include "standin/github/objects.hpp"

namespace standin::gh {
namespace {

Value suite_node(Act& act, const Run& run);

Value check_run_node(Act& act, const Run& run, const Job& job) {
  return {"CheckRun", [&](Text field, const Json&) -> Value {
            if (field == "databaseId") return job.id;
            if (field == "name") return job.name;
            if (field == "status") return job.conclusion.empty() ? "IN_PROGRESS" : "COMPLETED";
            if (field == "conclusion") return or_null(upper(job.conclusion));
            if (field == "title") return or_null(job.title);
            if (field == "summary") return or_null(job.summary);
            if (field == "detailsUrl" || field == "url") return fmt::format("{}/job/{}", run_url(act, run), job.id);
            if (field == "startedAt") return time_json(job.started_at);
            if (field == "completedAt") return time_json(job.completed_at);
            return field == "checkSuite" ? suite_node(act, run) : Value::unknown();
          }};
}

Value suite_node(Act& act, const Run& run) {
  return {"CheckSuite", [&](Text field, const Json&) -> Value {
            if (field == "id") return node_id("CS", run.id);
            if (field == "databaseId") return run.id;
            if (field == "status") return upper(run.status);
            if (field == "conclusion") return or_null(upper(run.conclusion));
            if (field == "createdAt") return time_json(run.created_at);
            if (field == "updatedAt") return time_json(run.updated_at);
            if (field == "app") return Json{{"slug", run.app}, {"name", run.app}};
            if (field == "workflowRun") {
              if (run.app != "github-actions") return nullptr;
              need(act, "actions");
              return Json{{"databaseId", run.id},
                          {"event", run.event},
                          {"url", run_url(act, run)},
                          {"workflow", {{"id", node_id("W", id_of(run.workflow))}, {"name", run.workflow}}}};
            }
            return Value::unknown();
          }};
}

Value rollup_node(Act& act, Text sha) {
  std::vector<Value> contexts;
  for (const Run& run : act.repo.runs) {
    if (run.sha != sha) continue;
    need(act, "checks");
    for (const Job& job : run.jobs) contexts.push_back(check_run_node(act, run, job));
  }
  for (const Status* status : latest_statuses(act.repo, sha)) {
    need(act, "statuses");
    contexts.emplace_back(Json{{"__typename", "StatusContext"},
                               {"context", status->context},
                               {"state", upper(status->state)},
                               {"description", or_null(status->description)},
                               {"targetUrl", or_null(status->url)},
                               {"createdAt", time_json(status->at)},
                               {"creator", actor_node(status->by).json}});
  }
  if (contexts.empty()) return nullptr;
  return {"StatusCheckRollup", [contexts](Text field, const Json& args) {
            return field == "contexts" ? connection("StatusCheckRollupContext", contexts, args) : Value::unknown();
          }};
}

Value deployments_of(Act& act, Text sha, const Json& args) {
  need(act, "deployments");
  std::vector<Value> nodes;
  for (const Deployment& each : act.repo.deployments) {
    if (each.sha != sha || !is_listed(args, "environments", each.environment)) continue;
    nodes.emplace_back(Json{{"databaseId", each.id},
                            {"environment", each.environment},
                            {"createdAt", time_json(each.at)},
                            {"commitOid", sha},
                            {"creator", actor_node(each.by).json},
                            {"latestStatus", {{"state", upper(each.state)}, {"environmentUrl", or_null(each.url)}}}});
  }
  if (args.value("orderBy", Json::object()).value("direction", "") == "DESC") std::reverse(nodes.begin(), nodes.end());
  return connection("Deployment", nodes, args);
}

}  // namespace

Value commit_node(Act& act, Text sha) {
  return {"Commit", [&act, sha](Text field, const Json& args) -> Value {
            std::vector<Value> nodes;
            if (field == "oid") return sha;
            if (field == "message") return commit_info(act.repo, sha).message;
            if (field == "statusCheckRollup") return rollup_node(act, sha);
            if (field == "deployments") return deployments_of(act, sha, args);
            if (field != "checkSuites") return Value::unknown();
            need(act, "checks");
            for (const Run& run : act.repo.runs) {
              if (run.sha == sha) nodes.push_back(suite_node(act, run));
            }
            return connection("CheckSuite", nodes, args);
          }};
}

}  // namespace standin::gh
