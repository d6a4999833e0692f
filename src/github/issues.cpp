#include "github/issues.hpp"

#include <algorithm>
#include <map>

#include "core/text.hpp"
#include "github/nodes.hpp"
#include "github/pulls.hpp"
#include "sys/console.hpp"

namespace cs::github {
namespace {

constexpr std::size_t repos_in_one_listing = 25;

// A label whose event is too old to be among the last hundred is left out, as nobody vouches for it.
std::vector<IssueLabel> read_issue_labels(const json::View& issue) {
  std::vector<std::string> present;
  for (const auto& label : issue["labels"]["nodes"].items()) present.push_back(text::lower(label["name"].text()));
  std::vector<IssueLabel> labels;
  for (const auto& event : issue["labellings"]["nodes"].items()) {
    const auto name = text::lower(event["label"]["name"].str_or());
    if (std::ranges::count(present, name) == 0) continue;
    std::erase_if(labels, [&](const IssueLabel& earlier) { return earlier.name == name; });
    labels.push_back({name, event["id"].str(), actor_login(event["actor"]), event["createdAt"].time()});
  }
  return labels;
}

void read_issue_history(const json::View& node, Issue& issue) {
  issue.edited_at = node["lastEditedAt"].time_or_none();
  for (const auto& rename : node["renames"]["nodes"].items()) {
    issue.renames.push_back({rename["createdAt"].time(), rename["previousTitle"].str()});
  }
  issue.renames_missing = node["renames"]["pageInfo"]["hasPreviousPage"].boolean();
  // GitHub lists edits newest first. `diff` is the whole body after each, and the oldest is the original.
  for (const auto& edit : node["userContentEdits"]["nodes"].items_or_none()) {
    const auto body = edit["deletedAt"].present() ? std::nullopt : std::optional(edit["diff"].str_or());
    issue.versions.insert(issue.versions.begin(), {edit["editedAt"].time(), body});
  }
}

struct IssueListing {
  RepoName repo;
  Cursor cursor;
};

// Adds each repository's next page to `found`, and gives those that have another.
std::vector<IssueListing> list_issue_pages(Client& client, std::span<const IssueListing> listings,
                                           const std::vector<std::string>& labels, std::vector<ListedIssue>& found) {
  std::string query = "query LabelledIssues($labels: [String!]) {\n";
  for (std::size_t i = 0; i < listings.size(); ++i) {
    query += fmt::format(
        "r{}: repository(owner: {}, name: {}) {{ issues(first: 100, after: {}, states: [OPEN], labels: $labels, "
        "orderBy: {{field: CREATED_AT, direction: ASC}}) {{ pageInfo {{ hasNextPage endCursor }} nodes {{ number "
        "updatedAt }} }} }}\n",
        i, json::Value(repo_owner(listings[i].repo)).dump(), json::Value(repo_short_name(listings[i].repo)).dump(),
        json::Value(listings[i].cursor.after()).dump());
  }
  const auto reply = client.query(listings.front().repo, query + "}", json::object({{"labels", labels}}),
                                  [](const json::View& error) { return error["path"].present(); });
  std::vector<IssueListing> unfinished;
  for (std::size_t i = 0; i < listings.size(); ++i) {
    const auto& repo = listings[i].repo;
    const auto page = reply["data"][fmt::format("r{}", i)]["issues"];
    if (!page.present()) {
      sys::progress("The issues of {} could not be read. Check that the token may read them.", repo);
      continue;
    }
    for (const auto& issue : page["nodes"].items()) {
      found.push_back({{repo, issue["number"].small_integer()}, issue["updatedAt"].time()});
    }
    if (auto cursor = listings[i].cursor; cursor.advance(page, "labelled issues")) unfinished.push_back({repo, cursor});
  }
  return unfinished;
}

}  // namespace

Issue observe_issue(Client& client, const Subject& subject, const GitHubSettings& settings) {
  const auto reply = client.query(subject.repo, query_text("issue"), json::object({{"number", subject.number}}),
                                  [](const json::View& error) { return error["type"].str_or() == "NOT_FOUND"; });
  const auto node = reply["data"]["repository"]["issue"];
  if (!node.present()) {
    fail(ErrorKind::invalid, "There is no issue {}. Check the number, and that the token may read issues.", subject);
  }
  Issue issue{.subject = subject,
              .open = node["state"].text() == "OPEN",
              .url = node["url"].str(),
              .title = node["title"].str(),
              .body = node["body"].str_or(),
              .labels = read_issue_labels(node)};
  for (auto& label : issue.labels) {
    label.trusted =
        is_our_account(client, subject.repo, label.by, settings) || client.can_write(subject.repo, label.by);
  }
  read_issue_history(node, issue);
  return issue;
}

std::vector<ListedIssue> open_issues_with(Client& client, const std::vector<RepoName>& repos,
                                          const std::vector<std::string>& labels) {
  client.expect_repos(repos);
  std::map<std::string, std::vector<IssueListing>> by_owner;  // an App has a token for each owner
  for (const auto& repo : repos) by_owner[repo_owner(repo)].push_back({repo});
  std::vector<ListedIssue> found;
  for (auto& [owner, due] : by_owner) {
    while (!due.empty()) {
      const auto count = std::min(due.size(), repos_in_one_listing);
      const auto more = list_issue_pages(client, std::span(due).first(count), labels, found);
      due.erase(due.begin(), due.begin() + count);
      due.insert(due.end(), more.begin(), more.end());
    }
  }
  return found;
}

}  // namespace cs::github
