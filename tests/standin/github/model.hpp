// What the GitHub stand-in knows: plain values, which a test may read or edit between requests.
// States and conclusions are spelled as the REST API spells them.
#pragma once

#include <cstdint>
#include <ctime>
#include <deque>
#include <set>

#include "standin/server.hpp"
#include "support/files.hpp"

namespace standin::gh {

using Id = std::int64_t;
using Time = std::time_t;  // 0: not yet

inline const std::string actions_bot = "github-actions[bot]";

enum class Access { none, read, triage, write, maintain, admin };
enum class TokenKind { personal, actions, app };

struct Token {
  std::string login;  // empty: anonymous
  TokenKind kind = TokenKind::personal;
  std::set<std::string> repos;         // empty: all that the account can reach
  std::optional<Strings> permissions;  // such as {"pull_requests", "write"}; nothing: all that its kind can have
  Time expires_at = 0;
};

struct Comment {
  Id id = 0;
  std::string by, body;
  Time created_at = 0, edited_at = 0;
  std::string edited_by;
};

struct InlineComment {
  std::string path;
  int line = 0;
  std::string body;
  int start_line = 0;
  std::string side = "RIGHT";
  Id id = 0;
  bool resolved = false;  // each one starts a thread
};

struct Review : Comment {
  std::string state;  // APPROVED, CHANGES_REQUESTED, COMMENTED, DISMISSED, PENDING
  std::string commit;
  std::deque<InlineComment> comments;
};

struct TimelineEvent {
  Id id = 0;
  std::string kind;  // labeled, unlabeled, renamed, edited, closed, reopened, merged, base_ref_changed, ...
  std::string by;
  Time at = 0;
  std::string detail, previous;  // a label; or the new and the old title, body or base
};

struct Issue : Comment {
  int number = 0;
  std::string title;
  Time closed_at = 0, updated_at = 0;
  std::string state_reason;
  std::vector<std::string> labels;
  std::deque<Comment> comments;
  std::deque<TimelineEvent> timeline;

  bool open() const { return closed_at == 0; }
  bool has_label(const std::string& name) const;
};

struct AutoMerge {
  Token by;
  std::string method;
  Time at = 0;
};

struct Pull : Issue {
  std::string head_repo, branch, head, base, base_sha;
  bool draft = false;
  std::deque<Review> reviews;
  std::string merge_commit, merged_by, merge_method;
  std::optional<AutoMerge> auto_merge;
  bool queued = false;
  std::string queued_by;

  std::string previous_head;
  int stale_reads = 0;        // so many requests still show `previous_head`
  int unknown_mergeable = 0;  // so many requests still show a null `mergeable`

  bool merged() const { return !merge_commit.empty(); }
};

struct Status {
  Id id = 0;
  std::string sha, context, state, description, url, by;
  Time at = 0;
};

struct Annotation {
  std::string path;
  int line = 1;
  std::string message;
  std::string level = "failure";
};

// A check run. One from Actions is also a job, with a log.
struct Job {
  std::string name = "test";
  std::string conclusion = "success";  // empty: still running
  std::optional<std::string> log;      // served with a time before each line; nothing: expired
  std::vector<Annotation> annotations;
  std::string title, summary;
  Id id = 0;
  Time started_at = 0, completed_at = 0;
};

// A check suite. One from Actions is also a workflow run.
struct Run {
  std::string workflow = "CI";
  std::string event = "pull_request";
  std::string app = "github-actions";
  std::string sha, branch;
  std::string by = "maintainer";
  std::string status = "in_progress", conclusion;
  int attempt = 1;
  std::deque<Job> jobs;
  Id id = 0;
  Time created_at = 0, updated_at = 0;
};

struct Deployment {
  std::string sha;
  std::string url;
  std::string environment = "Preview";
  std::string state = "success";
  std::string by = "hosting[bot]";
  Id id = 0;
  Time at = 0;
};

struct Rules {
  std::vector<std::string> required_checks;
  int required_approvals = 0;
  bool up_to_date = false;
  bool resolved_threads = false;
  bool merge_queue = false;
  bool classic = false;  // branch protection, not a ruleset
};

// A webhook delivery.
struct Event {
  std::string name;
  Json payload;
  std::string repo;
  int number = 0;               // of its issue or pull request
  std::string sha;              // the head that it is about
  Id id = 0;                    // of its comment, review, run or deployment
  bool suppressed = false;      // caused by GITHUB_TOKEN, so it starts no run
  bool needs_approval = false;  // a pull request opened or pushed by GITHUB_TOKEN: its runs wait
};

struct Repo {
  std::string name;  // owner/name
  Id id = 0;
  rig::Path path;      // the bare repository
  std::string parent;  // of a fork
  std::string default_branch = "main";
  bool is_private = true, archived = false, has_issues = true;
  std::map<std::string, Access> collaborators;

  std::set<std::string> merge_methods{"merge", "squash", "rebase"};
  bool allow_auto_merge = false, delete_branch_on_merge = false;
  bool actions_enabled = true;
  bool actions_may_approve = false;  // "Allow GitHub Actions to create and approve pull requests"
  std::string default_workflow_permissions = "read";
  std::set<std::string> secrets;
  Strings variables;
  std::map<std::string, Rules> rules;  // by branch
  int rejected_pushes = 0;             // so many pushes are still refused, as by a busy server

  Strings branches;  // to their tips
  Strings labels;    // to their colours
  std::map<int, Issue> issues;
  std::map<int, Pull> pulls;
  int last_number = 0;
  std::deque<Status> statuses;
  std::deque<Run> runs;
  std::deque<Deployment> deployments;

  // If set, CI runs on each new head of a pull request. It waits for approval after a push by GITHUB_TOKEN.
  std::function<Job(const std::string& sha)> ci;
};

struct App {
  std::string slug = "countersign-app";
  Id id = 4242;
  std::set<std::string> repos;  // where it is installed; empty: everywhere
  Strings permissions{{"contents", "write"}, {"pull_requests", "write"}, {"issues", "write"},     {"statuses", "write"},
                      {"checks", "read"},    {"actions", "read"},        {"deployments", "read"}, {"metadata", "read"}};
  int token_seconds = 3600;
};

struct Site {
  std::string server_url, api_url, graphql_url;
  std::map<std::string, Repo> repos;  // by name in lower case
  std::map<std::string, Token> tokens;
  App app;
  std::deque<Event> events;
  Id last_id = 5'000'000'000;  // past 32 bits, as GitHub's are
  Time age = 0;                // what happens from now on is dated so many seconds ago

  Id next_id() { return ++last_id; }
  Time now() const { return std::time(nullptr) - age; }
};

}  // namespace standin::gh
