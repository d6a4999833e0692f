#include "codec/work.hpp"

namespace cs {
namespace {

json::Value work_attempt_to_json(const WorkAttempt& attempt) {
  auto value = json::object({{"agent", attempt.agent}, {"asked", attempt.asked}, {"at", attempt.at}});
  if (!attempt.commit.empty()) value.set("commit", attempt.commit);
  value.set("detail", attempt.detail).set("head", attempt.head).set("lease", attempt.lease);
  value.set("outcome", attempt.outcome);
  if (!attempt.requests.empty()) value.set("requests", attempt.requests);
  return value;
}

Sha work_sha_or_none(const json::View& view) { return view.present() ? view.sha() : Sha(); }

WorkAttempt work_attempt_from_json(const json::View& view) {
  return {.lease = view["lease"].str(),
          .agent = AgentName(view["agent"].text()),
          .head = view["head"].sha(),
          .at = view["at"].time(),
          .outcome = view["outcome"].as<WorkOutcome>(),
          .asked = view["asked"].str_or(),
          .detail = view["detail"].str_or(),
          .requests = view["requests"].strings_or_none(),
          .commit = work_sha_or_none(view["commit"])};
}

json::Value work_task_to_json(const Task& task) {
  auto models = json::object();
  for (const auto& [agent, model] : task.models) models.set(agent.str(), model);
  const auto assignment = [](const Assignment& share) {
    return json::object({{"agent", share.agent}, {"branch", share.branch}, {"pull", share.pull}});
  };
  return json::object({{"assignments", json::array_of(task.assignments, assignment)},
                       {"dual", task.dual},
                       {"label_event", task.label_event},
                       {"labelled_at", task.labelled_at},
                       {"labelled_by", task.labelled_by},
                       {"max_rounds", task.max_rounds},
                       {"models", std::move(models)},
                       {"tier", task.tier},
                       {"winner", task.winner}});
}

Task work_task_from_json(const json::View& view) {
  Task task;
  for (const auto& share : view["assignments"].items()) {
    task.assignments.push_back(
        {AgentName(share["agent"].text()), share["branch"].str(), share["pull"].small_integer()});
  }
  task.dual = view["dual"].boolean_or(false);
  task.label_event = view["label_event"].str();
  task.labelled_at = view["labelled_at"].time();
  task.labelled_by = view["labelled_by"].str();
  task.max_rounds = view["max_rounds"].small_integer();
  for (const auto& [agent, model] : view["models"].members()) task.models[AgentName(agent)] = model.str();
  if (view["tier"].present()) task.tier = view["tier"].as<NoticeTier>();
  task.winner = view["winner"].small_integer();
  return task;
}

}  // namespace

json::Value work_json(const WorkRecord& work) {
  auto value = json::object();
  if (!work.answered.empty()) value.set("answered", work.answered);
  if (!work.asked.empty()) value.set("asked", work.asked);
  if (!work.attempts.empty()) value.set("attempts", json::array_of(work.attempts, work_attempt_to_json));
  if (work.question) {
    auto question = json::object({{"at", work.question->at}});
    if (!work.question->head.empty()) question.set("head", work.question->head);
    value.set("question", std::move(question.set("text", work.question->text)));
  }
  if (work.task) value.set("task", work_task_to_json(*work.task));
  return value;
}

WorkRecord read_work(const json::View& view) {
  if (view.present() && !view.is_object()) view.fail_expected("an object");
  WorkRecord work;
  work.asked = view["asked"].str_or();
  work.answered = view["answered"].strings_or_none();
  for (const auto& attempt : view["attempts"].items_or_none()) work.attempts.push_back(work_attempt_from_json(attempt));
  if (const auto question = view["question"]; question.present()) {
    work.question = Question{question["text"].str(), work_sha_or_none(question["head"]), question["at"].time()};
  }
  if (view["task"].present()) work.task = work_task_from_json(view["task"]);
  return work;
}

}  // namespace cs
