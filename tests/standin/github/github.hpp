// A stateful GitHub: REST, GraphQL and git over one model and real bare repositories.
// Tests act on it as people would, and each action returns the webhook event that it caused.
#pragma once

#include <mutex>

#include "standin/github/model.hpp"
#include "support/git.hpp"

namespace standin {
namespace gh {
struct Api;
}
class GitHub;

struct NewPull {
  rig::Files files{{"src/cart.py", "def total(prices):\n    return sum(prices)\n"}};  // empty: the branch exists
  std::string title = "Add up the cart";
  std::string body;
  std::string branch;  // default: change-NUMBER
  std::string base;    // default: the default branch
  std::string by = "contributor";
  std::string message;              // of the commit; default: the title
  std::vector<std::string> labels;  // put on by "maintainer"
  bool draft = false;
  bool fork = false;  // from BY/NAME
};

struct NewIssue {
  std::string title = "Add up the cart";
  std::string body;
  std::vector<std::string> labels;  // put on by the author
  std::string by = "maintainer";
};

// One repository on the stand-in. "maintainer" is its admin; "contributor", "reviewer" and "automation"
// can write; "triager" can triage; "stranger" can read. Safe to use from a server's hooks.
class Hosted {
 public:
  using Text = const std::string&;
  Hosted(GitHub& github, gh::Repo& repo) : github_(&github), repo_(&repo) {}

  gh::Repo* operator->() const { return repo_; }  // settings, rules and all that happened
  std::string url(Text token = "") const;         // to clone
  gh::Pull& pull(int number) const { return repo_->pulls.at(number); }
  gh::Issue& issue(int number) const;  // or a pull request
  gh::Run& run(gh::Id id) const;
  std::optional<gh::Status> status(Text sha, Text context = "countersign") const;  // the latest

  std::string tip(Text branch = "main") const;  // empty if there is no such branch
  std::optional<std::string> file(Text revision, Text path) const { return rig::file_at(repo_->path, revision, path); }
  // A new branch starts at the default branch.
  gh::Event commit(Text branch, const rig::Files& files, Text message = "Change the code",
                   Text by = "maintainer") const;
  void sync(Text by = "maintainer") const;  // after changing the bare repository directly

  gh::Event open_pull(const NewPull& pull = {}) const;
  gh::Event push(int number, const rig::Files& files, Text message = "Change it again", Text by = "contributor") const;
  gh::Event open_issue(const NewIssue& issue = {}) const;
  gh::Event edit(int number, const Json& fields, Text by = "maintainer") const;  // title, body, base, state
  gh::Event close(int number, Text by = "maintainer") const { return edit(number, {{"state", "closed"}}, by); }
  gh::Event set_draft(int number, bool draft, Text by = "contributor") const;
  gh::Event label(int number, Text name, Text by = "maintainer") const;
  gh::Event unlabel(int number, Text name, Text by = "maintainer") const;
  gh::Event comment(int number, Text body, Text by = "maintainer") const;
  void edit_comment(gh::Id id, Text body, Text by = "maintainer") const;  // or a review's body
  // `verdict` is APPROVE, REQUEST_CHANGES or COMMENT.
  gh::Event review(int number, Text verdict, Text body, Text by = "maintainer",
                   const std::vector<gh::InlineComment>& comments = {}) const;
  gh::Event dismiss_review(int number, gh::Id review, Text by = "maintainer") const;
  gh::Event merge(int number, Text by = "maintainer", Text method = "squash") const;
  void drain_merge_queue() const;

  // A run with one job, which replaces an earlier run of that workflow on `sha`, as a new attempt.
  // A job with no conclusion stays in progress. For another app's check, give {.app = "coverage"}.
  gh::Event ci(Text sha, const gh::Job& job = {}, gh::Run run = {}) const;
  gh::Event pass_ci(int number) const { return ci(pull(number).head); }
  gh::Event fail_ci(int number, Text log = "##[error]expected 3, got 4") const;
  gh::Id start_run(const gh::Run& run) const;
  gh::Id start_job(gh::Id run, Text name) const;
  void finish_job(gh::Id run, gh::Id job, Text conclusion) const;
  gh::Event finish_run(gh::Id run, Text conclusion = "success") const;
  gh::Event set_status(Text sha, Text context, Text state, Text description = "", Text by = "automation") const;
  gh::Event deploy(gh::Deployment deployment) const;

  gh::Event dispatch(Text type, const Json& payload, Text by = "automation") const;
  gh::Event workflow_dispatch(const Json& inputs = Json::object(), Text by = "maintainer") const;
  gh::Event schedule(Text cron = "17 6 * * *") const;

 private:
  GitHub* github_;
  gh::Repo* repo_;
};

struct GitHubOptions {
  bool enterprise = false;  // the API is under /api/v3 and /api/graphql
  Transport transport = Transport::plain;
};

// Matches for Server::inject, Server::count and the hooks.
bool is_git(const Request& request);
bool is_api(const Request& request);    // REST or GraphQL
bool is_write(const Request& request);  // a push, a mutation, or REST other than GET

class GitHub {
 public:
  explicit GitHub(GitHubOptions options = {});
  ~GitHub();  // with COUNTERSIGN_TRAFFIC set, leaves its traffic in that folder for the contract test

  Strings environment() const;  // the three URLs
  Hosted create(const std::string& name, const rig::Files& files = {{"README.md", "# Shop\n"}});
  Hosted import(const std::string& name, const rig::Path& repository);  // a copy of a local one
  Hosted repo(const std::string& name);

  std::string token(const std::string& login) { return token(gh::Token{.login = login}); }  // a personal one
  std::string token(const gh::Token& token);
  std::string actions_token(const std::string& repo, std::optional<Strings> permissions = {});
  static const std::string& app_private_key();  // of `site.app`, in PEM

  // The events that would start workflows, oldest first; each is given once.
  std::vector<gh::Event> take_events();
  gh::Event last_event(const std::string& name, const std::string& action = "");  // even if taken or suppressed

  // Answers the next matching reads of the API from an earlier copy of `site`, as a lagging replica does.
  gh::Site snapshot();
  void serve_stale(gh::Site past, Match match = {}, int times = 1);

  gh::Api& api() { return *api_; }  // to add routes and GraphQL fields: see api.hpp

  std::recursive_mutex mutex;  // guards `site`
  gh::Site site;

 private:
  Response handle(const Request& request);
  Response handle_api(const Request& request, gh::Site& from);

  struct Stale {
    gh::Site past;
    Match match;
    int times = 0;
  };
  Stale stale_;
  std::size_t events_taken_ = 0;
  std::vector<Json> traffic_;
  rig::TempDir dir_;
  std::unique_ptr<gh::Api> api_;

 public:
  Server server;  // faults, hooks and the log; last, so that it stops first
};

}  // namespace standin
