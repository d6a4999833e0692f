// What CI says about the head, from its check runs, commit statuses and workflow runs.
#include <algorithm>
#include <map>

#include "core/text.hpp"
#include "github/pull_parts.hpp"

namespace cs::github {
namespace {

struct SeenSuite {
  json::View node;
  bool from_actions = false;
  bool ours = false;
  std::string source;  // runs with one source repeat each other: the same app, workflow and event
  std::int64_t run_id = 0;
};

struct SeenRun {
  Check check;
  const SeenSuite* suite = nullptr;
  std::optional<Time> started_at;
};

bool is_our_name(std::string_view name) { return text::lower(name).starts_with(status_context); }

CheckResult result_of_run(const json::View& node) {
  const auto status = node["status"].text();
  if (status == "WAITING") return CheckResult::awaiting_approval;  // for an environment's reviewers
  if (status != "COMPLETED") return CheckResult::pending;
  const auto conclusion = node["conclusion"].str_or();
  if (conclusion == "SUCCESS") return CheckResult::passed;
  if (conclusion == "FAILURE" || conclusion == "TIMED_OUT" || conclusion == "STARTUP_FAILURE") {
    return CheckResult::failed;
  }
  if (conclusion == "ACTION_REQUIRED") return CheckResult::awaiting_approval;
  if (conclusion == "NEUTRAL" || conclusion == "SKIPPED") return CheckResult::neutral;
  if (conclusion == "CANCELLED" || conclusion == "STALE") return CheckResult::cancelled;
  return CheckResult::pending;  // a state that we do not know is never green
}

bool is_unfinished(CheckResult result) {
  return result == CheckResult::pending || result == CheckResult::awaiting_approval;
}

SeenSuite read_suite(const json::View& node) {
  const auto run = node["workflowRun"];
  const auto app = node["app"]["slug"].str_or();
  return {.node = node,
          .from_actions = run.present() || app == "github-actions",
          .ours = is_our_name(run["workflow"]["name"].str_or()),
          .source = run.present() ? run["workflow"]["id"].str() + " " + run["event"].str() : node["id"].str(),
          .run_id = run["databaseId"].integer_or(0)};
}

void read_commit_status(const json::View& node, Pull& pull) {
  const auto state = node["state"].text();
  const bool failed = state == "FAILURE" || state == "ERROR";
  Check check{.name = node["context"].str(),
              .result = state == "SUCCESS" ? CheckResult::passed
                        : failed           ? CheckResult::failed
                                           : CheckResult::pending,
              .summary = node["description"].str_or()};
  if (check.result != CheckResult::pending) check.finished_at = node["createdAt"].time();
  if (text::iequals(check.name, status_context)) {
    pull.our_status = check.result;
    pull.our_status_text = check.summary;
  } else {
    pull.checks.push_back(std::move(check));
  }
}

bool repeats(const SeenRun& later, const SeenRun& earlier) {
  if (later.check.check_run_id <= earlier.check.check_run_id || later.check.name != earlier.check.name ||
      later.suite->source != earlier.suite->source) {
    return false;
  }
  // A run that skips the job, as for an unrelated label, does not wipe out the job's result.
  if (later.check.result == CheckResult::neutral) return earlier.check.result == CheckResult::neutral;
  // Two jobs of one workflow run can share a name; a re-run starts after the first has ended.
  if (later.suite != earlier.suite || !later.suite->from_actions || !later.started_at) return true;
  return earlier.check.finished_at && *earlier.check.finished_at <= *later.started_at;
}

// A later run of the same workflow that does something, where a run may have been cancelled before
// its jobs got the names that they have now.
bool has_later_run(const SeenSuite& suite, const std::map<std::string, SeenSuite>& suites) {
  return std::ranges::any_of(suites, [&](const auto& other) {
    return other.second.source == suite.source && other.second.run_id > suite.run_id &&
           result_of_run(other.second.node) != CheckResult::neutral;
  });
}

// A workflow run says more than its jobs while they are not created yet, or never were.
std::optional<Check> check_for_run(const SeenSuite& suite, const std::vector<SeenRun>& runs) {
  const auto result = result_of_run(suite.node);
  if (result == CheckResult::passed || result == CheckResult::neutral) return std::nullopt;
  const bool shown = std::ranges::any_of(runs, [&](const SeenRun& run) {
    return run.suite == &suite && (!is_unfinished(result) || is_unfinished(run.check.result));
  });
  if (shown) return std::nullopt;
  const auto run = suite.node["workflowRun"];
  return Check{.name = run["workflow"]["name"].str(),
               .result = result,
               .summary = result == CheckResult::failed ? "The workflow failed before any job started" : "",
               .finished_at = is_unfinished(result) ? std::nullopt : suite.node["updatedAt"].time_or_none()};
}

}  // namespace

void read_checks(const Nodes& contexts, const Nodes& suite_nodes, Pull& pull) {
  std::map<std::string, SeenSuite> suites;
  for (const auto& node : suite_nodes) suites.emplace(node["id"].str(), read_suite(node));

  std::vector<SeenRun> runs;
  for (const auto& node : contexts) {
    if (node["__typename"].text() == "StatusContext") {
      read_commit_status(node, pull);
      continue;
    }
    const auto suite = suites.find(node["checkSuite"]["id"].str());
    if (suite == suites.end()) fail(ErrorKind::transient, "a check started while its pull request was being read");
    runs.push_back({{.name = node["name"].str(),
                     .result = result_of_run(node),
                     .check_run_id = node["databaseId"].integer(),
                     .from_actions = suite->second.from_actions,
                     .summary = node["title"].str_or(),
                     .finished_at = node["completedAt"].time_or_none()},
                    &suite->second,
                    node["startedAt"].time_or_none()});
  }

  for (const auto& run : runs) {
    if (run.suite->ours || (run.suite->from_actions && is_our_name(run.check.name))) continue;
    if (run.check.result == CheckResult::cancelled && has_later_run(*run.suite, suites)) continue;
    if (std::ranges::any_of(runs, [&](const SeenRun& other) { return repeats(other, run); })) continue;
    pull.checks.push_back(run.check);
  }
  // Other apps get a suite for every commit and may never use it, so only workflow runs count here.
  for (const auto& node : suite_nodes) {
    const auto& suite = suites.at(node["id"].str());
    if (suite.run_id == 0 || suite.ours || has_later_run(suite, suites)) continue;
    if (auto check = check_for_run(suite, runs)) pull.checks.push_back(std::move(*check));
  }
}

}  // namespace cs::github
