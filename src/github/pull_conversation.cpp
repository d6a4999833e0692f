// Whose words on a pull request count, and as what.
#include <algorithm>

#include "codec/comment_commands.hpp"
#include "codec/receipt.hpp"
#include "core/text.hpp"
#include "github/nodes.hpp"
#include "github/pull_parts.hpp"
#include "github/pulls.hpp"
#include "sys/env.hpp"

namespace cs::github {
namespace {

// Anyone with write access, and any workflow's token, can rewrite a comment under its author's name.
std::string_view words_of_author(const json::View& node) {
  const bool edited = node["lastEditedAt"].present() || node["editor"].present();
  if (edited && actor_login(node["editor"]) != actor_login(node["author"])) return "";
  return node["body"].text();
}

class ConversationReader {
 public:
  ConversationReader(Client& client, const GitHubSettings& settings, Pull& pull)
      : client_(client), settings_(settings), pull_(pull) {}

  void read_comment(const json::View& node) {
    const auto body = words_of_author(node);
    const auto author = actor_login(node["author"]);
    if (auto relayed = read_relay(body)) {
      if (is_writer(author) || is_ours(author)) add_command(std::move(*relayed), node, node["createdAt"].time());
      return;
    }
    add_commands(parse_commands(body), node, node["createdAt"].time());
  }

  void read_review(const json::View& node) {
    const auto state = node["state"].text();
    if (state == "PENDING") return;
    pull_.newest_review_id = std::max(pull_.newest_review_id, database_id(node));
    const auto author = actor_login(node["author"]);
    const auto body = words_of_author(node);
    const auto at = node["submittedAt"].time();
    const Sha pinned(node["commit"]["oid"].str_or());

    if (auto review = read_receipt(body); review && review->head == pinned && is_ours(author)) {
      pull_.receipts.push_back({.review = std::move(*review),
                                .review_id = database_id(node),
                                .posted_at = at,
                                .url = node["url"].str(),
                                .blocks_merge = state == "CHANGES_REQUESTED",
                                .approves = state == "APPROVED",
                                .by = author});
      return;
    }

    auto commands = parse_commands(body);
    if (state == "CHANGES_REQUESTED" || state == "DISMISSED") {
      // The review is the request itself, and can be withdrawn.
      std::erase_if(commands, [](const Command& command) { return command.kind == CommandKind::rework; });
    }
    add_commands(std::move(commands), node, at);

    if (state == "COMMENTED") return;
    std::erase_if(pull_.change_requests, [&](const ChangeRequest& request) { return request.by == author; });
    if (state == "CHANGES_REQUESTED" && is_writer(author)) {
      pull_.change_requests.push_back({database_id(node), author, at, std::string(body)});
    }
  }

  void read_label_events(const Nodes& events) {
    if (std::ranges::find(pull_.labels, merge_label) == pull_.labels.end()) return;
    std::string last;
    for (const auto& event : events) {
      if (text::iequals(event["label"]["name"].str_or(), merge_label)) last = actor_login(event["actor"]);
    }
    // We copy the label from a writer's issue. A job's token never does, and any labelling workflow has one.
    if (is_writer(last) || (last != actions_login && is_ours(last))) pull_.merge_label_by = last;
  }

 private:
  bool is_writer(const std::string& login) { return client_.can_write(pull_.subject.repo, login); }
  bool is_ours(const std::string& login) { return is_our_account(client_, pull_.subject.repo, login, settings_); }

  void add_command(Command command, const json::View& node, Time at) {
    command.id = std::to_string(database_id(node));
    command.at = at;
    pull_.commands.push_back(std::move(command));
  }

  void add_commands(std::vector<Command> commands, const json::View& node, Time at) {
    const auto author = actor_login(node["author"]);
    if (commands.empty() || !is_writer(author)) return;
    for (auto& command : commands) {
      command.by = author;
      add_command(std::move(command), node, at);
    }
  }

  Client& client_;
  const GitHubSettings& settings_;
  Pull& pull_;
};

}  // namespace

bool is_our_account(Client& client, const RepoName& repo, const std::string& login, const GitHubSettings& settings) {
  const auto name = text::lower(login);
  if (name.empty()) return false;
  if (name == client.login(repo) || std::ranges::find(settings.accounts, name) != settings.accounts.end()) return true;
  // On a person's machine, what the workflows posted has to count. In Actions with an App or a PAT it
  // must not: there, the job token is what a pull request's own CI holds.
  if (name == actions_login) return settings.accounts.empty() && !sys::in_actions();
  return client.reviewer() != nullptr && name == client.reviewer()->login(repo);
}

void read_conversation(Client& client, const GitHubSettings& settings, const Conversation& conversation, Pull& pull) {
  ConversationReader reader(client, settings, pull);
  for (const auto& node : conversation.comments) reader.read_comment(node);
  // GitHub lists reviews by when they were begun.
  auto reviews = conversation.reviews;
  std::ranges::stable_sort(reviews, {}, [](const json::View& node) {
    return node["submittedAt"].time_or_none().value_or(Time()).time_since_epoch().count();
  });
  for (const auto& node : reviews) reader.read_review(node);
  reader.read_label_events(conversation.label_events);
  std::ranges::stable_sort(pull.commands, [](const Command& a, const Command& b) { return a.at < b.at; });
}

}  // namespace cs::github
