#include "steps/review_branch.hpp"

#include "core/decide.hpp"
#include "core/text.hpp"
#include "steps/review/cache.hpp"

namespace cs::steps {
namespace {

constexpr int most_commit_messages = 20;

std::string series_of_branch(const git::Repository& checkout) { return checkout.current_branch().value_or("HEAD"); }

std::vector<Review> reviews_of_branch(const git::Repository& checkout, const Sha& merge_base, const Sha& head) {
  std::vector<Review> reviews = cached_reviews(checkout, series_of_branch(checkout));
  // Work that has merged is done with, and a detached HEAD may be at any other work.
  const bool detached = !checkout.current_branch();
  std::erase_if(reviews, [&](const Review& review) {
    if (!checkout.has(review.head)) return detached;
    if (review.head == head) return false;
    if (review.merge_base != merge_base && checkout.merge_base(review.head, merge_base) == review.head) return true;
    return detached && checkout.merge_base(review.head, head) != review.head;
  });
  return reviews;
}

// The oldest commit's subject, and the rest of the messages.
void describe_from_commits(const git::Repository& checkout, ReviewRequest& request) {
  std::string messages;
  Sha commit = request.head;
  bool merged = false;
  for (int i = 0; i < most_commit_messages && commit != request.merge_base; ++i) {
    const git::CommitInfo info = checkout.commit_info(commit);
    // After a merge of the base, first parents lead past the merge base.
    if (merged && checkout.merge_base(commit, request.merge_base) == commit) break;
    merged = merged || info.parents.size() > 1;
    if (info.parents.size() < 2) messages.insert(0, fmt::format("{}\n\n", text::trim(info.message)));
    if (info.parents.empty()) break;
    commit = info.parents.front();
  }
  request.title = text::first_line(messages);
  request.body = messages.substr(request.title.size());
}

}  // namespace

ReviewRequest branch_request(const git::Repository& checkout, const Config& config,
                             const std::optional<std::string>& base, const std::optional<Sha>& snapshot) {
  const auto default_ref = checkout.default_branch_ref();
  if (!base && !default_ref) {
    fail(ErrorKind::invalid, "This repository has no branch main or master. Name the base with --base REF.");
  }
  const std::string base_name(text::trim(base ? *base : *default_ref));
  const auto head = snapshot ? snapshot : checkout.resolve("HEAD");
  if (!head) fail(ErrorKind::invalid, "There is no commit to review yet. Commit your change first.");
  auto tip = checkout.resolve(base_name);
  if (!tip) tip = checkout.resolve("refs/remotes/origin/" + base_name);
  if (!tip) {
    fail(ErrorKind::invalid, "--base {} names no commit here. Check the spelling, or fetch it first.", base_name);
  }
  const auto merge_base = checkout.merge_base(*tip, *head);
  if (!merge_base) {
    fail(ErrorKind::invalid, "HEAD and {} have no commit in common. In a shallow clone, run git fetch --unshallow.",
         base_name);
  }

  std::string_view base_ref = base_name;
  for (const std::string_view prefix : {"refs/heads/", "refs/remotes/", "origin/"}) {
    if (base_ref.starts_with(prefix)) base_ref.remove_prefix(prefix.size());
  }
  ReviewRequest request{.objects = checkout,
                        .merge_base = *merge_base,
                        .head = *head,
                        .trusted = (default_ref ? checkout.resolve(*default_ref) : tip).value_or(*tip),
                        .base_ref = std::string(base_ref),
                        .authors = authors_of({.head_ref = checkout.current_branch().value_or("")}, {}, config),
                        .earlier = reviews_of_branch(checkout, *merge_base, *head)};
  describe_from_commits(checkout, request);
  return request;
}

void remember_branch_review(const git::Repository& checkout, std::vector<Review> earlier, const Review& review) {
  cache_review(checkout, series_of_branch(checkout), std::move(earlier), review);
}

}  // namespace cs::steps
