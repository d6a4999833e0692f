#include "github/opening.hpp"

#include "core/review_post.hpp"
#include "core/text.hpp"
#include "sys/secrets.hpp"

namespace cs::github {
namespace {

BranchPull read_branch_pull(const json::View& pull) {
  const auto ended = pull["merged_at"].present() ? PullState::merged : PullState::closed;
  return {pull["number"].small_integer(), pull["html_url"].str(),
          pull["state"].text() == "open" ? PullState::open : ended, pull["head"]["sha"].sha(),
          pull["created_at"].time()};
}

}  // namespace

std::vector<BranchPull> pulls_from_branch(Client& client, const RepoName& repo, const std::string& branch) {
  std::vector<BranchPull> pulls;
  client.for_each(repo, "/pulls?state=all&head=" + http::encode(repo_owner(repo) + ":" + branch),
                  [&](const json::View& pull) {
                    // By id, since the repository may have been renamed.
                    const bool own = pull["head"]["repo"]["id"].integer_or(0) == pull["base"]["repo"]["id"].integer();
                    if (own && pull["head"]["ref"].text() == branch) pulls.push_back(read_branch_pull(pull));
                  });
  return pulls;
}

BranchPull open_pull(Client& client, const RepoName& repo, const NewPull& pull) {
  // Repeatable because GitHub refuses a second open pull request for the same branches.
  const auto reply = client.send(repo, {"POST", "/pulls",
                                        json::object({{"head", pull.head_ref},
                                                      {"base", pull.base_ref},
                                                      {"title", text::clip(sys::redact(pull.title), 256)},
                                                      {"body", text::clip(sys::redact(pull.body), max_body_bytes)}}),
                                        true});
  if (reply.ok()) return read_branch_pull(json::Document(reply.body, "GitHub's reply").root());
  if (reply.status == 422 || outcome_unknown(reply)) {
    for (const auto& existing : pulls_from_branch(client, repo, pull.head_ref)) {
      if (existing.state == PullState::open) return existing;
    }
  }
  fail_call(reply, fmt::format("open a pull request from {} in {}", pull.head_ref, repo));
}

void close_pull(Client& client, const Subject& subject) {
  client.write(subject.repo, {"PATCH", fmt::format("/pulls/{}", subject.number), json::object({{"state", "closed"}})});
}

}  // namespace cs::github
