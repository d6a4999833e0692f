#include "github/comments.hpp"

#include "codec/comment_commands.hpp"
#include "core/review_post.hpp"
#include "core/text.hpp"
#include "sys/secrets.hpp"

namespace cs::github {
namespace {

std::string issue_part_path(const Subject& subject, std::string_view part) {
  return fmt::format("/issues/{}/{}", subject.number, part);
}

Comment read_marked_comment(const json::View& comment, std::string_view key) {
  const auto body = comment["body"].text();
  const auto marker = post_marker(key);
  return {comment["id"].integer(), comment["html_url"].str(),
          std::string(body.substr(std::min(marker.size(), body.size())))};
}

}  // namespace

std::optional<Comment> find_comment(Client& client, const Subject& subject, std::string_view key) {
  const auto marker = post_marker(key);
  std::optional<Comment> found;
  client.for_each(subject.repo, issue_part_path(subject, "comments"), [&](const json::View& comment) {
    if (!found && comment["body"].str_or().starts_with(marker) &&
        text::iequals(comment["user"]["login"].str_or(), client.login(subject.repo))) {
      found = read_marked_comment(comment, key);
    }
  });
  return found;
}

Comment put_comment(Client& client, const Subject& subject, std::string_view key, std::string_view markdown) {
  const auto marker = post_marker(key);
  const auto words = text::clip(sys::redact(text::trim(markdown)), max_body_bytes - marker.size());
  const auto body = json::object({{"body", marker + words}});
  auto comment = find_comment(client, subject, key);
  if (comment && comment->body == words) return *comment;
  if (comment) {
    const auto updated = client.write(subject.repo, {"PATCH", fmt::format("/issues/comments/{}", comment->id), body});
    return read_marked_comment(updated.root(), key);
  }

  const auto took_effect = [&] {
    comment = find_comment(client, subject, key);
    return comment.has_value();
  };
  const auto reply = client.send(
      subject.repo,
      {.method = "POST", .path = issue_part_path(subject, "comments"), .body = body, .took_effect = took_effect});
  if (comment) return *comment;
  if (!reply.ok()) fail_call(reply, fmt::format("comment on {}", subject));
  return read_marked_comment(json::Document(reply.body, "GitHub's reply").root(), key);
}

Comment relay_command(Client& client, const Subject& subject, const Command& command) {
  return put_comment(client, subject, relay_key(command), write_relay(command));
}

void add_labels(Client& client, const Subject& subject, const std::vector<std::string>& labels) {
  if (labels.empty()) return;
  client.write(subject.repo, {"POST", issue_part_path(subject, "labels"), json::object({{"labels", labels}}), true});
}

void remove_label(Client& client, const Subject& subject, const std::string& label) {
  const auto reply = client.send(subject.repo, {"DELETE", issue_part_path(subject, "labels/" + http::encode(label))});
  if (!reply.ok() && reply.status != 404) fail_call(reply, fmt::format("remove the label {} from {}", label, subject));
}

}  // namespace cs::github
