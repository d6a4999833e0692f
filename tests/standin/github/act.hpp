// GitHub's rules. REST, GraphQL, git and the tests all change the model through these functions.
#pragma once

#include "standin/github/model.hpp"

namespace standin::gh {

using Text = const std::string&;

struct Refusal : std::runtime_error {
  Refusal(int code, Text message, Json details = nullptr)
      : runtime_error(message), status(code), errors(std::move(details)) {}
  int status;
  Json errors;
};
[[noreturn]] void not_found();
[[noreturn]] void invalid(Text resource, Text message);  // 422 "Validation Failed"

// A pull request as one request sees it, since GitHub's replicas lag.
struct Seen {
  std::string head;
  bool mergeable_known = false;
};

// Someone at work in one repository.
struct Act {
  Site& site;
  Repo& repo;
  Token by;
  std::map<int, Seen> seen;

  const Seen& see(Pull& pull);
  Issue& item(int number) const;  // an issue or a pull request
  Pull& pull(int number) const;
  bool is_pull(const Issue& item) const { return repo.pulls.contains(item.number); }
};

// access.cpp
std::string lower(std::string text);
bool is_bot(Text login);
Repo* find_repo(Site& site, Text name);
Access access_of(const Repo& repo, const Token& token);
std::string role_name(Access access);
// A token needs `permission` at `level`; a person also needs the role `least`.
bool may(const Act& act, Text permission, Text level = "read", Access least = Access::read);
void need(const Act& act, Text permission, Text level = "read", Access least = Access::read);
Token authenticate(const Site& site, Text authorization);
const std::string& app_key();
void verify_app_jwt(const Site& site, Text authorization);
std::string issue_token(Site& site, const Token& token);
std::string base64(Text bytes);

// issues.cpp
Event& emit(const Act& act, Text name, Text action, Json payload);
Event& emit_about(const Act& act, const Issue& item, Text action, Json payload = Json::object());
void check_length(Text resource, Text body);
void note(const Act& act, Issue& item, Text kind, Text detail = "", Text previous = "");
void start_item(const Act& act, Issue& item, Text title, Text body);
Issue& create_issue(const Act& act, Text title, Text body, const std::vector<std::string>& labels);
void edit_item(const Act& act, Issue& item, const Json& fields);
void add_label(const Act& act, Issue& item, Text name);
void remove_label(const Act& act, Issue& item, Text name);
Comment& add_comment(const Act& act, Issue& item, Text body);
std::pair<Issue*, Comment*> find_comment(Repo& repo, Id id);  // or a review
void rewrite(const Act& act, Comment& comment, Text body);
std::vector<int> closing_issues(const Repo& repo, const Pull& pull);
void dispatch(const Act& act, Text type, const Json& payload);

// pulls.cpp
void branch_moved(const Act& act, Text branch, Text sha);  // after git has moved it; an empty `sha`: deleted
void sync_branches(const Act& act);
Pull& create_pull(const Act& act, const Json& fields);
Review& add_review(const Act& act, Pull& pull, const Json& fields);
Review& find_review(Pull& pull, Id id);
void dismiss_review(const Act& act, Pull& pull, Review& review);

// merging.cpp
struct MergeState {
  std::string state;  // dirty, draft, behind, blocked, unstable, clean
  std::string reason;
};
MergeState merge_state(const Repo& repo, const Pull& pull);
int approvals(const Repo& repo, const Pull& pull);  // -1 while a writer's request for changes stands
void merge_pull(const Act& act, Pull& pull, const Json& fields);
void enable_auto_merge(const Act& act, Pull& pull, Text method, Text expected_head);
void enqueue(const Act& act, Pull& pull, Text expected_head);
void run_auto_merges(const Act& act);

// checks.cpp
Status& add_status(const Act& act, Status status);
std::vector<const Status*> latest_statuses(const Repo& repo, Text sha);
Run& find_run(Repo& repo, Id id);
Run& start_run(const Act& act, Run run);
Job& add_job(const Act& act, Run& run, Job job);
void finish_run(const Act& act, Run& run, Text conclusion);
Run& run_ci(const Act& act, const Run& run, const Job& job);
void start_pull_ci(const Act& act, const Pull& pull);

}  // namespace standin::gh
