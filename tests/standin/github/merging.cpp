#include <fmt/format.h>

#include "standin/github/objects.hpp"
#include "support/git.hpp"

namespace standin::gh {
namespace {

Rules rules_for(const Repo& repo, const Pull& pull) {
  return repo.rules.contains(pull.base) ? repo.rules.at(pull.base) : Rules{};
}

// Whether each check on `sha` has passed, by name.
std::map<std::string, bool> passing_checks(const Repo& repo, Text sha) {
  std::map<std::string, bool> checks;
  for (const Status* status : latest_statuses(repo, sha)) checks[status->context] = status->state == "success";
  for (const Run& run : repo.runs) {
    if (run.sha != sha) continue;
    for (const Job& job : run.jobs)
      checks[job.name] = job.conclusion == "success" || job.conclusion == "neutral" || job.conclusion == "skipped";
  }
  return checks;
}

std::string merged_commit(const Repo& repo, const Pull& pull, Text method, Text message) {
  const std::string base = repo.branches.at(pull.base);
  if (method == "rebase") {
    std::string tip = base;
    for (Text sha : commits_between(repo, base, pull.head)) {
      const auto tree = merged_tree(repo, base, sha);
      if (!tree) throw Refusal(405, "This branch can't be rebased");
      tip = rig::git(repo.path, {"commit-tree", *tree, "-p", tip}, commit_info(repo, sha).message);
    }
    return tip;
  }
  rig::Args args{"commit-tree", merged_tree(repo, base, pull.head).value(), "-p", base};
  if (method == "merge") args.insert(args.end(), {"-p", pull.head});
  return rig::git(repo.path, args, message);
}

void check_open_at(const Pull& pull, Text expected_head) {
  if (!pull.open()) throw Refusal(422, "Pull request is closed");
  if (!expected_head.empty() && expected_head != pull.head)
    throw Refusal(422, "Head branch was modified. Review and try the merge again.");
}

}  // namespace

int approvals(const Repo& repo, const Pull& pull) {
  Strings latest;
  for (const Review& review : pull.reviews) {
    const bool counts = is_bot(review.by) || access_of(repo, {review.by}) >= Access::write;
    if (counts && review.state != "COMMENTED" && review.state != "PENDING") latest[review.by] = review.state;
  }
  int count = 0;
  for (const auto& [login, state] : latest) {
    if (state == "CHANGES_REQUESTED") return -1;
    count += state == "APPROVED";
  }
  return count;
}

MergeState merge_state(const Repo& repo, const Pull& pull) {
  const Rules rules = rules_for(repo, pull);
  const std::string base = repo.branches.at(pull.base);
  if (!merged_tree(repo, base, pull.head)) return {"dirty", "Pull Request has merge conflicts"};
  if (pull.draft) return {"draft", "Pull Request is still a draft"};
  if (rules.up_to_date && merge_base(repo, base, pull.head) != base)
    return {"behind", "Head branch is not up to date with the base branch"};
  const auto checks = passing_checks(repo, pull.head);
  for (Text name : rules.required_checks) {
    if (!checks.contains(name) || !checks.at(name))
      return {"blocked", fmt::format("Required status check \"{}\" is expected.", name)};
  }
  if (rules.required_approvals > 0 && approvals(repo, pull) < rules.required_approvals) {
    return {"blocked", fmt::format("At least {} approving review is required by reviewers with write access.",
                                   rules.required_approvals)};
  }
  for (const Review& review : pull.reviews) {
    for (const InlineComment& comment : review.comments) {
      if (rules.resolved_threads && !comment.resolved) return {"blocked", "All comments must be resolved."};
    }
  }
  for (const auto& [name, passed] : checks) {
    if (!passed) return {"unstable"};
  }
  return {"clean"};
}

void merge_pull(const Act& act, Pull& pull, const Json& fields) {
  const std::string method = fields.value("merge_method", "merge");
  if (!pull.open()) throw Refusal(405, "Pull Request is not mergeable");
  if (fields.value("sha", pull.head) != pull.head)
    throw Refusal(409, "Head branch was modified. Review and try the merge again.");
  if (!act.repo.merge_methods.contains(method))
    throw Refusal(405, fmt::format("The {} method is not allowed on this repository.", method));
  if (const auto state = merge_state(act.repo, pull); !state.reason.empty()) throw Refusal(405, state.reason);
  if (rules_for(act.repo, pull).merge_queue && !fields.contains("from_queue"))
    throw Refusal(405, "Changes must be made through the merge queue");

  const std::string title = fields.value("commit_title", fmt::format("{} (#{})", pull.title, pull.number));
  pull.merge_commit = merged_commit(act.repo, pull, method, title + "\n\n" + fields.value("commit_message", ""));
  rig::git(act.repo.path, {"update-ref", "refs/heads/" + pull.base, pull.merge_commit});
  pull.merged_by = act.by.login;
  pull.merge_method = method;
  pull.closed_at = act.site.now();
  pull.auto_merge.reset();
  pull.queued = false;
  note(act, pull, "merged");
  branch_moved(act, pull.base, pull.merge_commit);
  emit_about(act, pull, "closed");
  for (const int number : closing_issues(act.repo, pull)) {
    if (may(act, "issues", "write")) edit_item(act, act.item(number), {{"state", "closed"}});
  }
  if (act.repo.delete_branch_on_merge && pull.head_repo == act.repo.name) {
    rig::git(act.repo.path, {"update-ref", "-d", "refs/heads/" + pull.branch});
    branch_moved(act, pull.branch, "");
  }
}

void enable_auto_merge(const Act& act, Pull& pull, Text method, Text expected_head) {
  check_open_at(pull, expected_head);
  if (!act.repo.allow_auto_merge) throw Refusal(422, "Auto merge is not allowed for this repository");
  if (!act.repo.rules.contains(pull.base))
    throw Refusal(422, "Pull request Protected branch rules not configured for this branch");
  if (!act.repo.merge_methods.contains(method))
    throw Refusal(422, "Merge method " + method + " merging is not allowed on this repository");
  const std::string state = merge_state(act.repo, pull).state;
  if ((state == "clean" || state == "unstable" || state == "draft") && !rules_for(act.repo, pull).merge_queue) {
    throw Refusal(422, "Pull request Pull request is in " + state + " status");
  }
  pull.auto_merge = {act.by, method, act.site.now()};
  emit_about(act, pull, "auto_merge_enabled");
  run_auto_merges(act);
}

void enqueue(const Act& act, Pull& pull, Text expected_head) {
  check_open_at(pull, expected_head);
  if (!rules_for(act.repo, pull).merge_queue) throw Refusal(422, "Merge queue is not enabled for this branch");
  if (const auto state = merge_state(act.repo, pull); !state.reason.empty()) throw Refusal(422, state.reason);
  if (std::exchange(pull.queued, true)) throw Refusal(422, "Pull request is already in the queue");
  pull.queued_by = act.by.login;
  pull.auto_merge.reset();
  emit_about(act, pull, "enqueued");
}

void run_auto_merges(const Act& act) {
  for (auto& [number, pull] : act.repo.pulls) {
    if (!pull.auto_merge || !merge_state(act.repo, pull).reason.empty()) continue;
    const Act armer{act.site, act.repo, pull.auto_merge->by};
    if (rules_for(act.repo, pull).merge_queue) {
      enqueue(armer, pull, "");
    } else {
      merge_pull(armer, pull, {{"merge_method", pull.auto_merge->method}});
    }
  }
}

}  // namespace standin::gh
