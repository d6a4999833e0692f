#include "github/summary_issue.hpp"

#include "codec/comment_commands.hpp"

namespace cs::github {
namespace {

constexpr std::string_view summary_label = "countersign-summary";

// The marker is checked too, so that a label put on a person's issue cannot cost them its text.
std::int64_t find_summary_issue(Client& client, const RepoName& repo, const std::string& marker) {
  std::int64_t number = 0;
  client.for_each(repo, fmt::format("/issues?state=all&labels={}", summary_label), [&](const json::View& issue) {
    if (issue["body"].str_or().starts_with(marker)) number = issue["number"].integer();
  });
  return number;
}

}  // namespace

std::optional<SummaryIssue> put_summary_issue(Client& client, const RepoName& repo, std::int64_t known,
                                              const std::string& markdown) {
  const auto marker = post_marker("summary");
  auto body = json::object({{"body", marker + "\n" + markdown}});
  const auto number = known != 0 ? known : find_summary_issue(client, repo, marker);
  const auto is_gone = [](const http::Response& reply) {
    return reply.status == 301 || reply.status == 404 || reply.status == 410;  // moved, or deleted
  };
  http::Response reply;
  if (number != 0) reply = client.send(repo, {"PATCH", fmt::format("/issues/{}", number), body});
  if (number == 0 || is_gone(reply)) {
    body.set("title", "countersign: daily summary").set("labels", json::array({summary_label}));
    std::int64_t stored = 0;
    const auto took_effect = [&] { return (stored = find_summary_issue(client, repo, marker)) != 0; };
    reply = client.send(repo, {.method = "POST", .path = "/issues", .body = body, .took_effect = took_effect});
    if (stored != 0) reply = client.send(repo, {.path = fmt::format("/issues/{}", stored)});
    if (reply.status == 410) return std::nullopt;
  }
  if (!reply.ok()) fail_call(reply, "write the summary issue");
  const json::Document issue(reply.body, "GitHub's reply");
  return SummaryIssue{issue["number"].integer(), issue["html_url"].str()};
}

}  // namespace cs::github
