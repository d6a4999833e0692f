// Cross-reviews one change, with no GitHub: plan it, which spends nothing, then run it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/config.hpp"
#include "core/pull.hpp"
#include "core/review.hpp"
#include "sys/git/repository.hpp"

namespace cs::steps {

struct ReviewRequest {
  git::Repository objects;  // holds the trees of the three commits; no history is needed
  Sha merge_base;
  Sha head;
  Sha trusted;  // the default branch's tip, which instruction files are read from
  std::string base_ref;
  std::string title;
  std::string body;
  std::vector<LinkedIssue> issues;
  std::vector<AgentName> authors;
  // Oldest first, incomplete ones too. They stand in for model calls, so they come only from our
  // receipts or the local cache.
  std::vector<Review> earlier;
  std::vector<Dismissal> dismissals;
  bool full = false;                   // carry nothing forward
  std::optional<double> max_cost;      // in place of review.max_cost
  std::vector<AgentConfig> reviewers;  // in place of the configured ones
  bool quiet = false;                  // no progress
};

// Fetch these too where you can (tips only). Without them the change is reviewed in full.
std::vector<Sha> commits_for_carrying(const std::vector<Review>& earlier);

// The configured ones, else the first two agents that can be reached.
std::vector<AgentName> usual_reviewers(const Config& config);

struct ReviewWork;

struct ReviewPlan {
  Review outline;  // incomplete: the commits, policy, reviewers and exclusions
  // Why it will not run: too costly, too large or not independent. Names the fix.
  std::optional<std::string> refusal;
  int questions = 0;  // at least this many are still to be paid for; with none, `run_review` is free
  double estimated_usd = 0;
  double max_cost = 0;     // `run_review` starts no request once it has spent this much
  bool needs_cli = false;  // a question goes to a reviewer's CLI, which must not run beside a write token
  std::shared_ptr<const ReviewWork> work;
};

// Throws Error(invalid), saying what to set, where no reviewer can be reached.
ReviewPlan plan_review(const Config& config, ReviewRequest request);

// A refusal or a reviewer's failure gives an incomplete Review whose notes say why.
Review run_review(const ReviewPlan& plan);

// The files at the root of the default branch that are part of the policy.
inline constexpr std::array<std::string_view, 3> policy_files = {"AGENTS.md", "CLAUDE.md", ".gitattributes"};

// Depends on no key or environment. `blobs` are the ids of `policy_files`, in that order and
// empty where absent, so that a caller who asks GitHub for them need not fetch the commit.
std::string policy_hash(const Config& config, const std::vector<Sha>& blobs);
std::string policy_hash(const Config& config, const git::Repository& objects, const Sha& trusted);

}  // namespace cs::steps
