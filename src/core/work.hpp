// What the state remembers about agents' writing on one issue or pull request.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/ids.hpp"
#include "core/names.hpp"
#include "core/settings/notify.hpp"
#include "core/time.hpp"

namespace cs {

enum class WorkOutcome {
  started,  // claimed; once its lease is gone, the job was lost
  published,
  no_change,
  refused,  // the change touches what an agent may not
  tests_failed,
  failed,
  misconfigured,  // no agent can mend it
  unavailable,    // outage, quota or bad key: not the agent's fault, so not a round
  stale,          // someone pushed meanwhile, or the work was called off
};
constexpr auto names(WorkOutcome) {
  return std::to_array<std::string_view>({"started", "published", "no-change", "refused", "tests-failed", "failed",
                                          "misconfigured", "unavailable", "stale"});
}

// Whether another try could end differently.
constexpr bool worth_retrying(WorkOutcome outcome) {
  return outcome != WorkOutcome::no_change && outcome != WorkOutcome::refused && outcome != WorkOutcome::misconfigured;
}

// Written when the lease is taken, so that a job that dies still counts.
struct WorkAttempt {
  std::string lease;
  AgentName agent;
  Sha head;
  Time at;
  WorkOutcome outcome = WorkOutcome::started;
  std::string asked;                  // in a few lines, for later prompts
  std::string detail;                 // the agent's own summary, or why nothing was published
  std::vector<std::string> requests;  // ids of the writers' requests that it answers
  Sha commit;                         // set before the push, so that a repeat recognises it
  bool operator==(const WorkAttempt&) const = default;
};

// One agent's share of an issue. It names a branch, which a pull request is matched by.
struct Assignment {
  AgentName agent;
  std::string branch;
  int pull = 0;  // 0 until it is open
  bool operator==(const Assignment&) const = default;
};

// How an issue was routed. A writer's new label replaces it.
struct Task {
  std::string label_event;
  std::string labelled_by;
  Time labelled_at;  // agents get the text as it stood then
  bool dual = false;
  std::vector<Assignment> assignments;  // two for dual-review, once both have started
  std::map<AgentName, std::string> models;
  int max_rounds = 0;
  std::optional<NoticeTier> tier;
  int winner = 0;  // of two pull requests, the only one that may merge

  std::string model_for(const AgentName& agent) const { return models.contains(agent) ? models.at(agent) : ""; }
  bool operator==(const Task&) const = default;
};

// Why writing stopped until a person answers. On a pull request it holds for one head.
struct Question {
  std::string text;
  Sha head;
  Time at;
  bool operator==(const Question&) const = default;
};

struct WorkRecord {
  std::optional<Task> task;           // issues only
  std::vector<WorkAttempt> attempts;  // oldest first
  std::vector<std::string> answered;  // ids of the writers' requests that have had their round
  std::optional<Question> question;
  std::string asked;  // the key of the last comment that put a question

  bool empty() const { return !task && attempts.empty() && answered.empty() && !question && asked.empty(); }
  bool operator==(const WorkRecord&) const = default;
};

}  // namespace cs
