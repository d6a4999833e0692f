// What issues and pull requests have in common.
#include <algorithm>
#include <sstream>

#include "standin/github/shapes.hpp"

namespace standin::gh {
namespace {

std::size_t characters(Text utf8) {
  return std::count_if(utf8.begin(), utf8.end(), [](char byte) { return (byte & 0xC0) != 0x80; });
}

auto label_in(const std::vector<std::string>& labels, Text name) {
  return std::find_if(labels.begin(), labels.end(), [&](Text label) { return lower(label) == lower(name); });
}

void check_title(Text title) {
  if (title.empty()) invalid("Issue", "title can't be blank");
  if (characters(title) > 256) invalid("Issue", "title is too long (maximum is 256 characters)");
}

void set_state(const Act& act, Issue& item, Text state, Text reason) {
  if (state != "open" && state != "closed") invalid("Issue", "state is invalid");
  if ((state == "open") == item.open()) return;
  if (act.is_pull(item)) {
    Pull& pull = act.pull(item.number);
    if (pull.merged()) invalid("PullRequest", "state cannot be changed. The pull request has been merged.");
    pull.auto_merge.reset();
    pull.queued = false;
  }
  item.closed_at = item.open() ? act.site.now() : 0;
  item.state_reason = item.open() ? "reopened" : reason;
  note(act, item, item.open() ? "reopened" : "closed");
  emit_about(act, item, item.open() ? "reopened" : "closed");
}

}  // namespace

bool Issue::has_label(const std::string& name) const { return label_in(labels, name) != labels.end(); }

Issue& Act::item(int number) const { return repo.issues.contains(number) ? repo.issues.at(number) : pull(number); }

Pull& Act::pull(int number) const {
  if (!repo.pulls.contains(number)) not_found();
  return repo.pulls.at(number);
}

Event& emit(const Act& act, Text name, Text action, Json payload) {
  if (!action.empty()) payload["action"] = action;
  payload["repository"] = repo_json(act.site, act.repo);
  payload["sender"] = user_json(act.site, act.by.login);
  Event event{.name = name, .payload = std::move(payload), .repo = act.repo.name};
  if (act.by.kind == TokenKind::actions) {
    event.needs_approval =
        name == "pull_request" && (action == "opened" || action == "synchronize" || action == "reopened");
    event.suppressed = !event.needs_approval && !name.ends_with("_dispatch");
  }
  return act.site.events.emplace_back(std::move(event));
}

Event& emit_about(const Act& act, const Issue& item, Text action, Json payload) {
  const Pull* pull = act.is_pull(item) ? &act.pull(item.number) : nullptr;
  std::string name = pull ? "pull_request" : "issues";
  if (payload.contains("comment")) name = "issue_comment";
  if (payload.contains("review")) name = "pull_request_review";
  if (name == "pull_request") payload["number"] = item.number;
  if (name.starts_with("pull_request")) {
    payload["pull_request"] = pull_json(act, *pull, {pull->head});
  } else {
    payload["issue"] = issue_json(act, item);
  }
  Event& event = emit(act, name, action, std::move(payload));
  event.number = item.number;
  if (pull) event.sha = pull->head;
  return event;
}

void check_length(Text resource, Text body) {
  const std::string reason = "Body is too long (maximum is 65536 characters)";
  if (characters(body) <= 65'536) return;
  if (resource.starts_with("PullRequestReview")) throw Refusal(422, "Unprocessable Entity", Json::array({reason}));
  invalid(resource, reason);
}

void note(const Act& act, Issue& item, Text kind, Text detail, Text previous) {
  item.updated_at = act.site.now();
  item.timeline.push_back({act.site.next_id(), kind, act.by.login, item.updated_at, detail, previous});
}

void start_item(const Act& act, Issue& item, Text title, Text body) {
  check_title(title);
  check_length("Issue", body);
  static_cast<Comment&>(item) = {act.site.next_id(), act.by.login, body, act.site.now()};
  item.number = ++act.repo.last_number;
  item.title = title;
  item.updated_at = item.created_at;
}

Issue& create_issue(const Act& act, Text title, Text body, const std::vector<std::string>& labels) {
  if (!act.repo.has_issues) throw Refusal(410, "Issues are disabled for this repo");
  Issue fresh;
  start_item(act, fresh, title, body);
  Issue& issue = act.repo.issues[fresh.number] = fresh;
  issue.labels = labels;  // the first event shows them already
  emit_about(act, issue, "opened");
  issue.labels.clear();
  for (Text name : labels) add_label(act, issue, name);
  return issue;
}

void edit_item(const Act& act, Issue& item, const Json& fields) {
  Json changes = Json::object();
  if (const std::string title = fields.value("title", item.title); title != item.title) {
    check_title(title);
    changes["title"]["from"] = item.title;
    note(act, item, "renamed", title, item.title);
    item.title = title;
  }
  if (const std::string body = fields.value("body", item.body); body != item.body) {
    changes["body"]["from"] = item.body;
    rewrite(act, item, body);
    note(act, item, "edited", body, changes["body"]["from"]);
  }
  if (fields.contains("base")) {
    Pull& pull = act.pull(item.number);
    if (!act.repo.branches.contains(fields["base"])) invalid("PullRequest", "Proposed base branch was not found");
    changes["base"] = {{"ref", {{"from", pull.base}}}, {"sha", {{"from", pull.base_sha}}}};
    note(act, item, "base_ref_changed", fields["base"], pull.base);
    pull.base = fields["base"];
    pull.base_sha = act.repo.branches.at(pull.base);
    pull.auto_merge.reset();
  }
  if (!changes.empty()) emit_about(act, item, "edited", {{"changes", changes}});
  if (fields.contains("labels")) {
    const std::vector<std::string> wanted = fields["labels"], had = item.labels;
    for (Text name : had) {
      if (label_in(wanted, name) == wanted.end()) remove_label(act, item, name);
    }
    for (Text name : wanted) add_label(act, item, name);
  }
  if (fields.contains("state")) set_state(act, item, fields["state"], fields.value("state_reason", "completed"));
}

void add_label(const Act& act, Issue& item, Text name) {
  if (item.has_label(name)) return;
  if (name.empty() || characters(name) > 50) invalid("Label", "name is invalid");
  std::string known = name;
  for (const auto& [label, colour] : act.repo.labels) {
    if (lower(label) == lower(name)) known = label;
  }
  act.repo.labels.emplace(known, "ededed");
  item.labels.push_back(known);
  note(act, item, "labeled", known);
  emit_about(act, item, "labeled", {{"label", label_json(act, known)}});
}

void remove_label(const Act& act, Issue& item, Text name) {
  if (!item.has_label(name)) throw Refusal(404, "Label does not exist");
  const std::string known = *label_in(item.labels, name);
  std::erase(item.labels, known);
  note(act, item, "unlabeled", known);
  emit_about(act, item, "unlabeled", {{"label", label_json(act, known)}});
}

Comment& add_comment(const Act& act, Issue& item, Text body) {
  if (body.empty()) invalid("IssueComment", "Body cannot be blank");
  check_length("IssueComment", body);
  Comment& comment = item.comments.emplace_back(Comment{act.site.next_id(), act.by.login, body, act.site.now()});
  item.updated_at = comment.created_at;
  emit_about(act, item, "created", {{"comment", comment_json(act, item, comment)}}).id = comment.id;
  return comment;
}

std::pair<Issue*, Comment*> find_comment(Repo& repo, Id id) {
  std::pair<Issue*, Comment*> found;
  const auto look = [&](Issue& item, auto& comments) {
    for (Comment& comment : comments) {
      if (comment.id == id) found = {&item, &comment};
    }
  };
  for (auto& [number, issue] : repo.issues) look(issue, issue.comments);
  for (auto& [number, pull] : repo.pulls) {
    look(pull, pull.comments);
    look(pull, pull.reviews);
  }
  if (!found.first) not_found();
  return found;
}

void rewrite(const Act& act, Comment& comment, Text body) {
  check_length("IssueComment", body);
  comment.body = body;
  comment.edited_at = act.site.now();
  comment.edited_by = act.by.login;
}

std::vector<int> closing_issues(const Repo& repo, const Pull& pull) {
  static const std::set<std::string> keywords{"close", "closes",  "closed",   "fix",     "fixes",
                                              "fixed", "resolve", "resolves", "resolved"};
  std::vector<int> numbers;
  std::istringstream words(pull.base == repo.default_branch ? lower(pull.body) : "");
  for (std::string word, previous; words >> word; previous = word.substr(0, word.find(':'))) {
    if (word.starts_with(lower(repo.name) + "#")) word.erase(0, repo.name.size());
    const int number = word.starts_with('#') ? std::atoi(word.c_str() + 1) : 0;
    if (keywords.contains(previous) && repo.issues.contains(number)) numbers.push_back(number);
  }
  return numbers;
}

void dispatch(const Act& act, Text type, const Json& payload) {
  if (type.empty() || characters(type) > 100)
    throw Refusal(422, "Invalid request.\n\nevent_type must have 1 to 100 characters.");
  if (payload.size() > 10) throw Refusal(422, "Invalid request.\n\nNo more than 10 properties are allowed.");
  if (payload.dump().size() >= 65'536) throw Refusal(422, "client_payload is too large.");
  emit(act, "repository_dispatch", type, {{"branch", act.repo.default_branch}, {"client_payload", payload}});
}

}  // namespace standin::gh
