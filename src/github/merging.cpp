#include "github/merging.hpp"

#include <algorithm>
#include <cctype>

#include "core/text.hpp"
#include "github/exchange.hpp"
#include "sys/clock.hpp"
#include "sys/parallel.hpp"

namespace cs::github {
namespace {

struct MergeState {
  bool open = false;
  bool same_head = false;
  bool rules_met = false;
  bool queued = false;
  bool auto_merge = false;
  bool merged = false;
};

MergeState read_merge_state(Client& client, const Pull& pull) {
  const auto reply =
      client.query(pull.subject.repo, query_text("merge_state"), json::object({{"number", pull.subject.number}}));
  const auto node = reply["data"]["repository"]["pullRequest"];
  return {.open = node["state"].text() == "OPEN",
          .same_head = node["headRefOid"].sha() == pull.head,
          .rules_met = text::is_one_of(node["mergeStateStatus"].text(), {"CLEAN", "UNSTABLE", "HAS_HOOKS"}),
          .queued = node["isInMergeQueue"].boolean(),
          .auto_merge = node["autoMergeRequest"].present(),
          .merged = node["state"].text() == "MERGED" && node["mergeCommit"].present()};
}

// What GitHub's record settles, whatever the reply to our request was.
std::optional<MergeResult> settled_by_record(const MergeState& state) {
  if (!state.same_head) return MergeResult{MergeOutcome::moved, "a commit was pushed just before the merge"};
  if (state.merged) return MergeResult{MergeOutcome::merged};
  if (!state.open) return MergeResult{MergeOutcome::moved, "it was closed just before the merge"};
  return std::nullopt;
}

void read_rulesets(Client& client, const RepoName& repo, const std::string& branch, BranchRules& rules) {
  client.for_each(repo, "/rules/branches/" + http::encode(branch), [&](const json::View& rule) {
    const auto type = rule["type"].text();
    if (type == "merge_queue") rules.merge_queue = true;
    if (type == "pull_request") {
      rules.required_approvals =
          std::max(rules.required_approvals, rule["parameters"]["required_approving_review_count"].small_integer());
    }
    for (const auto& check : rule["parameters"]["required_status_checks"].items_or_none()) {
      rules.required_checks.push_back(check["context"].str());
    }
  });
}

std::vector<std::string> classic_required_checks(Client& client, const RepoName& repo, const std::string& branch) {
  const auto reply = client.get(repo, "/branches/" + http::encode(branch));
  const auto checks = reply["protection"]["required_status_checks"];
  if (checks["enforcement_level"].str_or() == "off") return {};
  return checks["contexts"].strings_or_none();
}

}  // namespace

bool BranchRules::requires_our_status() const {
  return std::ranges::find(required_checks, status_context) != required_checks.end();
}

BranchRules branch_rules(Client& client, const RepoName& repo, const std::string& branch) {
  BranchRules rules;
  std::vector<std::string> classic;
  sys::together({[&] {
                   try {
                     read_rulesets(client, repo, branch, rules);
                   } catch (const Error& error) {
                     // A private repository on a free plan has no rulesets, and is refused the list.
                     if (error.kind() != ErrorKind::denied) throw;
                   }
                 },
                 [&] { classic = classic_required_checks(client, repo, branch); }});
  rules.required_checks.insert(rules.required_checks.end(), classic.begin(), classic.end());
  return rules;
}

MergeResult merge(Client& client, const Pull& pull, MergeMethod method) {
  const auto reply =
      client.send(pull.subject.repo, {.method = "PUT",
                                      .path = fmt::format("/pulls/{}/merge", pull.subject.number),
                                      .body = json::object({{"sha", pull.head}, {"merge_method", method}})});
  constexpr int reads = 4;
  for (int attempt = 0; attempt < reads; ++attempt) {
    if (attempt > 0) sys::back_off(attempt);
    if (auto result = settled_by_record(read_merge_state(client, pull))) return *result;
    if (!reply.ok()) break;
  }
  if (reply.ok()) {
    fail(ErrorKind::transient, "GitHub accepted the merge of {} but does not show it yet; the next pass looks again.",
         pull.subject);
  }
  if (outcome_unknown(reply) || rate_limit_wait(reply) || reply.status == 401) {
    fail_call(reply, fmt::format("merge {}", pull.subject));
  }
  const auto reason = failure_text(reply);
  const bool moved = reply.status == 409 || text::contains(reason, "Base branch was modified");
  return {moved ? MergeOutcome::moved : MergeOutcome::refused, reason};
}

MergeResult arm_auto_merge(Client& client, const Pull& pull, MergeMethod method, const BranchRules& rules) {
  std::vector<std::string> refusals;
  const auto accepted = [&](std::string_view mutation, const json::Value& variables) {
    const auto reply = client.query(pull.subject.repo, query_text(mutation), variables, [&](const json::View& error) {
      refusals.push_back(text::one_line(error["message"].str_or()));
      return error["path"].present();
    });
    return reply["errors"].items_or_none().empty();
  };
  auto variables = json::object({{"id", pull.node_id}, {"head", pull.head}});
  // The queue takes only what could merge now; auto-merge joins it later.
  if (!rules.merge_queue || !accepted("enqueue", variables)) {
    std::string name(name_of(method));
    std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::toupper(c); });
    accepted("enable_auto_merge", variables.set("method", name));
  }
  const auto state = read_merge_state(client, pull);
  if (auto result = settled_by_record(state)) return *result;
  if (state.queued || state.auto_merge) return {MergeOutcome::armed};
  // It can show as blocked for a moment after our own status, and auto-merge refuses what could merge now.
  if (state.rules_met && !rules.merge_queue) return {MergeOutcome::moved, "the branch rules have just been met"};
  return {MergeOutcome::refused, refusals.empty() ? "GitHub did not turn auto-merge on" : text::join(refusals, "; ")};
}

void disarm_auto_merge(Client& client, const Pull& pull) {
  const auto state = read_merge_state(client, pull);
  const auto variables = json::object({{"id", pull.node_id}});
  if (state.auto_merge) client.query(pull.subject.repo, query_text("disable_auto_merge"), variables);
  if (state.queued) client.query(pull.subject.repo, query_text("dequeue"), variables);
}

}  // namespace cs::github
