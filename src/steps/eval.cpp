#include "steps/eval.hpp"

#include <algorithm>
#include <chrono>

#include "agents/reach.hpp"
#include "codec/eval.hpp"
#include "core/text.hpp"
#include "review/accuracy.hpp"
#include "steps/review_change.hpp"
#include "sys/console.hpp"
#include "sys/crypto.hpp"
#include "sys/secrets.hpp"

namespace cs::steps {
namespace {

// Paths such as pages/[id].test.js hold characters that a glob would read as syntax.
std::string glob_for_path(std::string path) {
  std::replace_if(
      path.begin(), path.end(), [](char c) { return c == '[' || c == '*' || c == '\\'; }, '?');
  return "/" + path;
}

ReviewRequest request_for_case(const EvalCase& item, const git::Repository& repository) {
  const auto commit = [&](const std::string& revision) {
    const auto sha = repository.resolve(revision);
    if (!sha) fail(ErrorKind::invalid, "case {}: there is no commit {}; fetch it, or correct it", item.name, revision);
    return *sha;
  };
  // The head's instructions are the ones from before the defect was known.
  const auto head = commit(item.head);
  for (const auto& defect : item.defects) {
    for (const auto& place : defect.places) {
      if (repository.entry(head, place.path) || repository.entry(commit(item.base), place.path)) continue;
      fail(ErrorKind::invalid, "case {}: there is no file {}; give its path from the repository's root", item.name,
           place.path);
    }
  }
  return {.objects = repository,
          .merge_base = commit(item.base),
          .head = head,
          .trusted = head,
          .base_ref = "main",
          .title = item.title,
          .full = true,
          .quiet = true};
}

// Before anything is spent, so that a mistake in the last case is not found at the end.
std::vector<ReviewRequest> requests_for_cases(const std::vector<EvalCase>& cases, const sys::Path& folder) {
  std::map<std::string, git::Repository> repositories;
  std::vector<ReviewRequest> requests;
  for (const auto& item : cases) {
    if (!repositories.contains(item.repository)) {
      repositories.emplace(item.repository,
                           git::Repository::open(item.repository.empty() ? sys::Path(".") : folder / item.repository));
    }
    requests.push_back(request_for_case(item, repositories.at(item.repository)));
  }
  return requests;
}

std::vector<Lineup> lineups_of(Config config, const ReviewRequest& sample, const std::vector<AgentName>& named) {
  if (!named.empty()) config.review.reviewers = named;
  for (const auto& name : named) {
    if (const auto way = agents::reach(config.agent(name)); !way.by) {
      fail(ErrorKind::invalid, "{} cannot be used: {}", name, way.missing);
    }
  }
  std::vector<Lineup> lineups;
  Lineup together;
  for (const auto& run : plan_review(config, sample).outline.reviewers) {
    lineups.push_back({.reviewers = {config.agent(run.agent)}});
    together.reviewers.push_back(config.agent(run.agent));
  }
  if (together.reviewers.size() > 1) lineups.push_back(std::move(together));
  return lineups;
}

class Evaluator {
 public:
  Evaluator(const EvalOptions& options, Evaluation& result) : options_(options), result_(result) {
    if (const auto text = sys::read_file_if_exists(options.saved))
      saved_ = parse_eval_runs(*text, options.saved.string());
  }

  void score(Config config, const EvalCase& item, const ReviewRequest& request, std::string_view position) {
    config.review.include.clear();  // it would bring hidden files back
    for (const auto& path : item.hide) config.review.exclude.push_back(glob_for_path(path));
    std::vector<const EvalRun*> runs;
    for (const auto& lineup : result_.lineups) {
      if (const auto* run = run_of(config, item, request, lineup, position)) runs.push_back(run);
    }
    if (runs.size() < result_.lineups.size()) return;
    ++result_.scored;
    for (std::size_t i = 0; i < runs.size(); ++i) {
      result_.lineups[i].accuracy += review::accuracy_of(runs[i]->review, item.defects);
      result_.lineups[i].cost_usd += runs[i]->review.usage.cost_usd;
      result_.lineups[i].seconds += runs[i]->seconds;
    }
  }

 private:
  const EvalRun* run_of(const Config& config, const EvalCase& item, ReviewRequest request, const Lineup& lineup,
                        std::string_view position) {
    const auto key = run_key(config, request, lineup);
    if (const auto known = saved_.find(key); known != saved_.end()) return &known->second;

    const double left = std::max(0.0, options_.max_cost - result_.spent_usd);
    request.reviewers = lineup.reviewers;
    request.max_cost = std::min(left, config.review.max_cost);
    const auto plan = plan_review(config, std::move(request));
    if (!stopped_ && !options_.dry_run && plan.estimated_usd > left) stop_at_budget();
    if (stopped_ || options_.dry_run) {
      result_.estimated_usd += plan.estimated_usd;
      return nullptr;
    }

    const auto start = std::chrono::steady_clock::now();
    EvalRun run{.review = run_review(plan)};
    run.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    result_.spent_usd += run.review.usage.cost_usd;
    const auto accuracy = review::accuracy_of(run.review, item.defects);
    if (run.review.verdict == Verdict::incomplete) {
      result_.estimated_usd += plan.estimated_usd;
      note_failure(item, lineup, run.review);
      return nullptr;
    }
    sys::progress("{} {}, {}: found {} of {} in {}; {} spent", position, item.name, lineup.label(), accuracy.found,
                  accuracy.known, text::count(accuracy.reported, "finding"), text::dollars(result_.spent_usd));
    const auto* kept = &(saved_[key] = std::move(run));
    sys::write_file(options_.saved, sys::redact(eval_runs_json(saved_).pretty()));
    return kept;
  }

  static std::string run_key(const Config& config, const ReviewRequest& request, const Lineup& lineup) {
    // Only the lineup's own agents go into the policy, so that adding another keeps what was paid for.
    auto alone = config;
    alone.agents = lineup.reviewers;
    alone.review.reviewers.clear();
    auto identity = fmt::format("{} {} {} {}", request.merge_base, request.head, request.title,
                                policy_hash(alone, request.objects, request.trusted));
    for (const auto& agent : lineup.reviewers) {
      identity += fmt::format("\n{} {} {} {} {} {}", agent.name, agent.model, agents::model_of(agent), agent.effort,
                              agent.base_url, agents::reach(agent).by == agents::Transport::cli);
    }
    return sys::sha256_hex(identity);
  }

  void stop_at_budget() {
    stopped_ = true;
    result_.problems.push_back(
        fmt::format("The next review would pass --max-cost {}.", text::dollars(options_.max_cost)));
  }

  // A reviewer that is down or set up wrongly would fail every later case too.
  void note_failure(const EvalCase& item, const Lineup& lineup, const Review& review) {
    result_.problems.push_back(fmt::format("{}, {}: {}", item.name, lineup.label(), text::join(review.notes, " ")));
    stopped_ = std::any_of(review.reviewers.begin(), review.reviewers.end(), [](const ReviewerRun& run) {
      return run.failure &&
             (run.failure->kind == FailureKind::unavailable || run.failure->kind == FailureKind::misconfigured);
    });
  }

  const EvalOptions& options_;
  Evaluation& result_;
  EvalRuns saved_;
  bool stopped_ = false;
};

}  // namespace

std::string Lineup::label() const {
  std::vector<std::string> names;
  names.reserve(reviewers.size());
  for (const auto& agent : reviewers) names.push_back(agent.name.str());
  return text::join(names, " + ");
}

Evaluation evaluate(const Config& config, const std::vector<EvalCase>& cases, const EvalOptions& options) {
  const auto requests = requests_for_cases(cases, options.folder);
  Evaluation result{.lineups = lineups_of(config, requests.front(), options.reviewers)};
  Evaluator evaluator(options, result);
  for (std::size_t i = 0; i < cases.size(); ++i) {
    evaluator.score(config, cases[i], requests[i], fmt::format("[{}/{}]", i + 1, cases.size()));
  }
  return result;
}

}  // namespace cs::steps
