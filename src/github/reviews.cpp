#include "github/reviews.hpp"

#include <algorithm>

#include "codec/comment_commands.hpp"
#include "codec/receipt.hpp"
#include "core/text.hpp"
#include "github/nodes.hpp"
#include "sys/console.hpp"
#include "sys/secrets.hpp"

namespace cs::github {
namespace {

std::string finding_marker(const std::string& id) { return post_marker("finding:" + id); }
std::string reviews_path(const Subject& subject) { return fmt::format("/pulls/{}/reviews", subject.number); }
Client& review_poster(Client& client) { return client.reviewer() != nullptr ? *client.reviewer() : client; }

bool is_known_review(const Pull& pull, std::int64_t id) {
  return std::ranges::any_of(pull.receipts, [&](const Receipt& receipt) { return receipt.review_id == id; });
}

// GitHub refuses an author's verdict on their own pull request.
std::string_view review_event(bool as_reviewer, const std::string& login, const Pull& pull, Verdict verdict) {
  if (!as_reviewer || login == pull.author) return "COMMENT";
  if (verdict == Verdict::approve) return "APPROVE";
  return verdict == Verdict::request_changes ? "REQUEST_CHANGES" : "COMMENT";
}

json::Value inline_comment_json(const InlineComment& comment) {
  auto value = json::object({{"path", comment.path},
                             {"body", finding_marker(comment.finding) + comment.body},
                             {"line", std::max(comment.line, comment.end_line)},
                             {"side", "RIGHT"}});
  if (comment.end_line > comment.line) value.set("start_line", comment.line).set("start_side", "RIGHT");
  return value;
}

// Nothing unless GitHub's record is a submitted review by `login`, pinned to `head`, with this receipt.
std::optional<Receipt> stored_receipt(const json::View& stored, const std::string& login, const Sha& head,
                                      std::string_view receipt_line) {
  const auto body = stored["body"].str_or();
  const auto state = stored["state"].text();
  if (state == "PENDING" || !text::iequals(stored["user"]["login"].str_or(), login) ||
      stored["commit_id"].str_or() != head.str() || text::first_line(body) != receipt_line) {
    return std::nullopt;
  }
  auto review = read_receipt(body);
  if (!review) return std::nullopt;
  return Receipt{.review = std::move(*review),
                 .review_id = stored["id"].integer(),
                 .posted_at = stored["submitted_at"].time(),
                 .url = stored["html_url"].str(),
                 .blocks_merge = state == "CHANGES_REQUESTED",
                 .approves = state == "APPROVED",
                 .by = login};
}

Receipt post_review_as(Client& poster, Client& client, const Pull& pull, const Review& review,
                       const std::function<ReviewPost(const PostLimits&)>& render) {
  constexpr std::size_t slack = 1000;  // a secret's replacement can be longer than the secret
  const auto& repo = pull.subject.repo;
  const auto login = poster.login(repo);
  const auto path = reviews_path(pull.subject);
  const auto receipt_line = sys::redact(write_receipt(review));

  std::optional<Receipt> receipt;
  const auto took_effect = [&] {
    client.for_each(repo, path, [&](const json::View& stored) {
      if (receipt || is_known_review(pull, stored["id"].integer())) return;
      receipt = stored_receipt(stored, login, review.head, receipt_line);
    });
    return receipt.has_value();
  };

  PostLimits limits{.body_bytes = max_body_bytes - receipt_line.size() - slack};
  for (;;) {
    const auto post = render(limits);
    auto body = json::object({{"commit_id", review.head},
                              {"event", review_event(&poster != &client, login, pull, review.verdict)},
                              {"body", receipt_line + "\n\n" + post.body}});
    if (!post.comments.empty()) body.set("comments", json::array_of(post.comments, inline_comment_json));
    const auto reply =
        poster.send(repo, {.method = "POST", .path = path, .body = std::move(body), .took_effect = took_effect});
    if (receipt) return *receipt;
    if (reply.ok()) {
      const auto id = json::Document(reply.body, "GitHub's reply")["id"].integer();
      const auto stored = client.get(repo, fmt::format("{}/{}", path, id));
      if (auto read_back = stored_receipt(stored.root(), login, review.head, receipt_line)) return *read_back;
      fail(ErrorKind::transient, "the review that GitHub holds for {} is not the one that was posted. Run this again.",
           pull.subject);
    }
    if (post.comments.empty() || (reply.status != 422 && !outcome_unknown(reply))) {
      fail_call(reply, fmt::format("post the review on {}", pull.subject));
    }
    // One line that GitHub's own diff does not show, as in a large file, sinks the whole review.
    sys::progress("GitHub refused the inline comments, so they go into the review's body: {}", failure_text(reply));
    limits.inline_comments = 0;
  }
}

// GitHub refuses a status whose description has a character of four bytes, such as an emoji in a job's name.
std::string without_four_byte_characters(std::string_view words) {
  std::string kept;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (static_cast<unsigned char>(words[i]) >= 0xF0) {
      i += 3;
    } else {
      kept += words[i];
    }
  }
  return kept;
}

}  // namespace

Receipt post_review(Client& client, const Pull& pull, const Review& review,
                    const std::function<ReviewPost(const PostLimits&)>& render) {
  if (client.reviewer() != nullptr) {
    try {
      return post_review_as(*client.reviewer(), client, pull, review, render);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::denied) throw;
      // The review is paid for, and a comment approves nothing in the reviewer's name.
      sys::progress("The reviewer's token was refused, so this review is a comment: {}", error.what());
    }
  }
  return post_review_as(client, client, pull, review, render);
}

void dismiss_superseded(Client& client, const Pull& pull, const Receipt& current) {
  for (const auto& receipt : pull.receipts) {
    if (receipt.review_id == current.review_id) break;
    if (!receipt.blocks_merge) continue;
    review_poster(client).write(
        pull.subject.repo, {.method = "PUT",
                            .path = fmt::format("{}/{}/dismissals", reviews_path(pull.subject), receipt.review_id),
                            .body = json::object({{"message", "Replaced by a newer review."}, {"event", "DISMISS"}})});
  }
}

void resolve_threads(Client& client, const Pull& pull, const std::vector<std::string>& finding_ids) {
  if (finding_ids.empty()) return;
  const auto& repo = pull.subject.repo;
  for (Cursor cursor;;) {
    const auto reply = client.query(repo, query_text("threads"),
                                    json::object({{"number", pull.subject.number}, {"after", cursor.after()}}));
    const auto threads = reply["data"]["repository"]["pullRequest"]["reviewThreads"];
    for (const auto& thread : threads["nodes"].items()) {
      const auto first = thread["comments"]["nodes"].at(0);
      if (thread["isResolved"].boolean() || !first["pullRequestReview"].present()) continue;
      const auto is_about = [&](const std::string& id) { return first["body"].text().starts_with(finding_marker(id)); };
      if (is_known_review(pull, database_id(first["pullRequestReview"])) &&
          std::ranges::any_of(finding_ids, is_about)) {
        client.query(repo, query_text("resolve_thread"), json::object({{"id", thread["id"].text()}}));
      }
    }
    if (!cursor.advance(threads, "review threads")) return;
  }
}

void set_status(Client& client, const Pull& pull, CheckResult result, std::string_view text, const std::string& url) {
  const auto description = text::clip(text::one_line(without_four_byte_characters(sys::redact(text))), 140);
  if (pull.our_status == result && pull.our_status_text == description) return;
  const char* state = result == CheckResult::passed ? "success" : result == CheckResult::failed ? "failure" : "pending";
  auto body = json::object({{"state", state}, {"context", status_context}, {"description", description}});
  if (!url.empty()) body.set("target_url", url);
  client.write(
      pull.subject.repo,
      {.method = "POST", .path = fmt::format("/statuses/{}", pull.head), .body = std::move(body), .repeatable = true});
}

}  // namespace cs::github
