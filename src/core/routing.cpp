#include "core/routing.hpp"

#include <algorithm>

#include "core/attempts.hpp"
#include "core/breaker.hpp"
#include "core/scores.hpp"
#include "core/text.hpp"
#include "core/wakes.hpp"

namespace cs {
namespace {

constexpr std::string_view any_agent_label = "agent";
constexpr std::string_view dual_label = "dual-review";

RoutingRule rule_for(const Issue& issue, const Config& config) {
  for (const auto& rule : config.work.rules) {
    const bool here = rule.repos.empty() || std::ranges::count(rule.repos, issue.subject.repo) > 0;
    const auto vouched = [&](const std::string& label) { return trusted_label(issue, label) != nullptr; };
    if (here && std::ranges::all_of(rule.labels, vouched)) return rule;
  }
  return {};
}

class Router {
 public:
  Router(State& state, const RoutingInput& input, const Config& config, Time now)
      : state_(state), input_(input), config_(config), now_(now), subject_(input.claim.subject) {}

  Routed run() {
    adopt_task();
    const std::size_t wanted = task().dual ? 2 : 1;
    std::vector<AgentName> candidates = in_order_of_choice();
    const auto first_choice = candidates.empty() ? AgentName() : candidates.front();

    std::size_t taken = 0;
    for (const auto& share : std::vector(task().assignments)) {
      if (!under_way(share)) continue;
      ++taken;
      std::erase(candidates, share.agent);
    }
    if (taken < wanted && !task().dual && ended_for_good()) return finish();
    if (task().dual) {
      // Each of the pair does its own share or waits: there is nobody to fail over to.
      candidates.resize(std::min(candidates.size(), wanted - std::min(taken, wanted)));
      for (const auto& agent : candidates) start_one({agent}, agent);
    } else if (taken == 0) {
      start_one(candidates, first_choice);
    }
    return finish();
  }

 private:
  WorkRecord& work() { return state_.repos[subject_.repo].subjects[subject_.number].work; }
  Task& task() { return *work().task; }

  bool is_running(const WorkAttempt& attempt) const { return held_lease(state_, subject_, attempt.lease, now_); }

  const WorkAttempt* last_attempt(const AgentName& agent) {
    const auto& attempts = work().attempts;
    const auto last = std::find_if(attempts.rbegin(), attempts.rend(), [&](const auto& a) { return a.agent == agent; });
    return last == attempts.rend() ? nullptr : &*last;
  }

  BranchFacts facts_of(const AgentName& agent) const {
    const auto facts = input_.branches.find(agent);
    return facts == input_.branches.end() ? BranchFacts() : facts->second;
  }

  bool was_pushed(const WorkAttempt& attempt) const {
    return attempt.outcome == WorkOutcome::started && facts_of(attempt.agent).tip == attempt.commit;
  }

  Assignment& assign(const AgentName& agent) {
    auto& shares = task().assignments;
    const auto found = std::ranges::find(shares, agent, &Assignment::agent);
    return found != shares.end() ? *found : shares.emplace_back(Assignment{agent, branch_for(subject_.number, agent)});
  }

  // A new label starts afresh, but what is running or open stays. GitHub has the last word on pull
  // requests, as an old issue's record may have been dropped.
  void adopt_task() {
    if (!work().task || task().label_event != input_.request.task.label_event) {
      auto& record = touch(state_, subject_, now_);
      const int winner = record.work.task ? record.work.task->winner : 0;
      record.assigned_at = now_;
      record.work.question.reset();
      record.work.task = input_.request.task;
      std::erase_if(record.work.attempts,
                    [&](const WorkAttempt& attempt) { return !is_running(attempt) && !was_pushed(attempt); });
      for (const auto& attempt : record.work.attempts) assign(attempt.agent);
      for (const auto& [agent, facts] : input_.branches) {
        if (facts.open && facts.pull == winner) task().winner = winner;
      }
    }
    for (const auto& [agent, facts] : input_.branches) {
      if (facts.pull != 0) assign(agent).pull = facts.pull;
    }
  }

  std::vector<AgentName> in_order_of_choice() {
    auto agents = by_score(input_.writers, state_);
    const auto put_first = [&](const AgentName& agent) {
      std::stable_partition(agents.begin(), agents.end(), [&](const AgentName& other) { return other == agent; });
    };
    const auto& settings = config_.work;
    const bool few_builds = std::ranges::any_of(
        agents, [&](const AgentName& agent) { return score_of(state_, agent).builds < settings.minimum_sample; });
    if (few_builds) put_first(settings.default_agent);
    if (agents.size() > 1 && (state_.routed_issues + 1) % underdog_share == 0) {
      // With more than two, the lower scorers take turns.
      put_first(AgentName(agents[1 + state_.routed_issues / underdog_share % (agents.size() - 1)]));
    }
    // Without work, an agent whose cooldown has passed could never close its breaker.
    for (const auto& agent : input_.writers) {
      if (breaker_state(state_, agent, now_) == BreakerState::trial) put_first(agent);
    }
    put_first(input_.request.agent);
    for (const auto& share : task().assignments) put_first(share.agent);
    if (!work().attempts.empty()) put_first(work().attempts.front().agent);
    return agents;
  }

  bool under_way(const Assignment& share) {
    const auto* last = last_attempt(share.agent);
    if (last && was_pushed(*last) && !is_running(*last) && (share.pull == 0 || facts_of(share.agent).open)) {
      result_.pushed.push_back(*last);
    } else if (share.pull != 0) {
      notes_.push_back(
          fmt::format("{} opened #{}{}", share.agent, share.pull,
                      facts_of(share.agent).open ? "." : ", which is closed. To start again, put the label on again."));
    } else if (last && is_running(*last)) {
      notes_.push_back(fmt::format("{} is working on it.", share.agent));
    } else {
      return false;
    }
    return true;
  }

  bool ended_for_good() {
    if (work().attempts.empty() || worth_retrying(work().attempts.back().outcome)) return false;
    ask(describe_end(work().attempts.back()));
    return true;
  }

  // Why this agent will not implement the issue until a person acts.
  std::optional<std::string> why_given_up(const AgentName& agent) {
    if (facts_of(agent).tip) {
      return fmt::format("The branch {} exists, and is never overwritten: delete it.",
                         branch_for(subject_.number, agent));
    }
    const auto* last = last_attempt(agent);
    const auto tries = std::ranges::count_if(work().attempts, [&](const WorkAttempt& attempt) {
      return attempt.agent == agent && attempt.outcome != WorkOutcome::unavailable;
    });
    if (last && (!worth_retrying(last->outcome) || tries > task().max_rounds)) return describe_end(*last);
    return std::nullopt;
  }

  void start_one(std::vector<AgentName> candidates, const AgentName& first_choice) {
    std::vector<std::string> given_up;
    if (facts_of(first_choice).tip) candidates = {first_choice};
    std::erase_if(candidates, [&](const AgentName& agent) {
      const auto reason = why_given_up(agent);
      if (reason) given_up.push_back(*reason);
      return reason.has_value();
    });
    if (candidates.empty()) return ask(text::join(given_up, " "));
    const auto choice = first_free_writer(candidates, state_, now_);
    if (choice.agent.empty()) return wait(choice.passed_over, choice.resumes_at);

    auto wanted = input_.claim;
    wanted.id += std::to_string(result_.started.size());
    wanted.agent = choice.agent;
    wanted.asked_at = task().labelled_at;
    const bool first = work().attempts.empty();
    auto failures = failures_to_show(state_, choice.agent, first_choice, now_);
    const auto claimed = start_attempt(state_, wanted, {}, config_.budget, now_);
    if (claimed.refusal.phase == Phase::needs_person) question_ = claimed.refusal.reason;
    if (!claimed.lease) return wait(claimed.refusal.reason, claimed.refusal.resumes_at);

    if (!task().dual) task().assignments.clear();
    if (first && !task().dual && input_.request.agent.empty()) ++state_.routed_issues;
    assign(choice.agent);
    if (!choice.passed_over.empty()) notes_.push_back(choice.passed_over);
    notes_.push_back(fmt::format("{} takes it.", choice.agent));
    result_.started.push_back({*claimed.lease, std::move(failures)});
  }

  void wait(const std::string& reason, std::optional<Time> until = std::nullopt) {
    result_.resumes_at = sooner(result_.resumes_at, until);
    notes_.push_back(reason);
    result_.stuck = true;
  }

  void ask(const std::string& cause) {
    question_ =
        cause + " To try again, mend the cause or sharpen the issue, then take the label off and put it on again.";
    wait(*question_);
  }

  Routed finish() {
    auto& question = work().question;
    if (question_ && (!question || question->text != *question_)) question = Question{*question_, {}, now_};
    result_.reason = text::join(notes_, " ");
    return std::move(result_);
  }

  State& state_;
  const RoutingInput& input_;
  const Config& config_;
  Time now_;
  Subject subject_;
  std::vector<std::string> notes_;
  std::optional<std::string> question_;
  Routed result_;
};

}  // namespace

std::string branch_for(int issue, const AgentName& agent) { return fmt::format("fix/{}-{}", issue, agent); }

std::vector<std::string> routing_labels(const Config& config) {
  std::vector<std::string> labels{std::string(any_agent_label), std::string(dual_label)};
  for (const auto& agent : config.agents) {
    for (const auto* prefix : {"agent:", "agent: ", "agent-"}) labels.push_back(prefix + agent.name.str());
  }
  return labels;
}

bool may_route(std::string_view label) {
  return label == any_agent_label || label == dual_label || label.starts_with("agent:") || label.starts_with("agent-");
}

std::optional<RoutingRequest> routing_request(const Issue& issue, const Config& config) {
  const IssueLabel* newest = nullptr;
  AgentName named;
  for (const auto& label : issue.labels) {
    const auto agent = agent_in_label(label.name, config);
    if (!label.trusted || (agent.empty() && label.name != any_agent_label && label.name != dual_label)) continue;
    newest = &label;
    if (!agent.empty()) named = agent;
  }
  if (!newest) return std::nullopt;

  const auto rule = rule_for(issue, config);
  const bool dual_by_mode = named.empty() && rule.mode.value_or(config.work.mode) == WorkMode::dual_agent;
  return RoutingRequest{.task = {.label_event = newest->event,
                                 .labelled_by = newest->by,
                                 .labelled_at = newest->at,
                                 .dual = dual_by_mode || trusted_label(issue, dual_label) != nullptr,
                                 .models = rule.models,
                                 .max_rounds = rule.max_rounds.value_or(config.work.max_rounds),
                                 .tier = rule.tier},
                        .agent = named.empty() ? rule.agent : named};
}

Routed route(State& state, const RoutingInput& input, const Config& config, Time now) {
  return Router(state, input, config, now).run();
}

bool is_settled(const SubjectRecord& issue) {
  const auto& task = issue.work.task;
  const auto has_pull = [](const Assignment& share) { return share.pull != 0; };
  if (!task) return false;
  return std::ranges::count_if(task->assignments, has_pull) + (issue.work.question ? 1 : 0) >= (task->dual ? 2 : 1);
}

void drop_moot_questions(State& state, const std::vector<Subject>& labelled) {
  for (auto& [repo, records] : state.repos) {
    for (auto& [number, record] : records.subjects) {
      if (record.work.task && std::ranges::count(labelled, Subject{repo, number}) == 0) record.work.question.reset();
    }
  }
}

}  // namespace cs
