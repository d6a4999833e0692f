#include "standin/github/api.hpp"
#include "standin/github/objects.hpp"

namespace standin::gh {
namespace {

Json full_pull_json(Call& call, Pull& pull) {
  const Seen& seen = call.see(pull);
  Json json = pull_json(call, pull, seen);
  int additions = 0, deletions = 0;
  std::size_t inline_comments = 0;
  const auto files = changed_files(call.repo, pull.base_sha, seen.head);
  for (const FileChange& file : files) {
    additions += file.additions;
    deletions += file.deletions;
  }
  for (const Review& review : pull.reviews) inline_comments += review.comments.size();
  json.update({{"additions", additions},
               {"deletions", deletions},
               {"changed_files", files.size()},
               {"commits", commits_between(call.repo, pull.base_sha, seen.head).size()},
               {"comments", pull.comments.size()},
               {"review_comments", inline_comments}});
  return json;
}

Json listed_pull_json(Call& call, Pull& pull) {
  Json json = pull_json(call, pull, {call.see(pull).head});
  for (const char* key : {"merged", "merged_by", "mergeable", "mergeable_state", "maintainer_can_modify"})
    json.erase(key);
  return json;
}

Response list_pulls(Call& call) {
  const std::string state = call.query("state", "open"), head = call.query("head");
  Json list = Json::array();
  for (auto& [number, pull] : call.repo.pulls) {
    const std::string label = pull.head_repo.substr(0, pull.head_repo.find('/')) + ":" + pull.branch;
    if (state != "all" && (state == "open") != pull.open()) continue;
    if (rig::contains(head, ":") && head != label) continue;  // GitHub ignores a filter that names no owner
    if (call.query("base", pull.base) == pull.base) list.push_back(listed_pull_json(call, pull));
  }
  if (call.query("direction", "desc") == "desc") std::reverse(list.begin(), list.end());
  return paged(call, list);
}

Response list_inline(Call& call) {
  Pull& pull = call.pull(call.number());
  Json list = Json::array();
  for (const Review& review : pull.reviews) {
    for (const InlineComment& comment : review.comments) {
      list.push_back(inline_json(call, pull, review, comment));
    }
  }
  return paged(call, list);
}

void add_review_routes(Api& api) {
  api.repo_route("GET", "/pulls/{number}/reviews", "pull_requests", [](Call& call) {
    const Pull& pull = call.pull(call.number());
    Json list = Json::array();
    for (const Review& review : pull.reviews) list.push_back(review_json(call, pull, review));
    return paged(call, list);
  });
  api.repo_route(
      "POST", "/pulls/{number}/reviews", "pull_requests",
      [](Call& call) {
        Pull& pull = call.pull(call.number());
        return ok(review_json(call, pull, add_review(call, pull, call.body)));
      },
      Access::read);
  api.repo_route("GET", "/pulls/{number}/reviews/{id}", "pull_requests", [](Call& call) {
    Pull& pull = call.pull(call.number());
    return ok(review_json(call, pull, find_review(pull, call.id("id"))));
  });
  api.repo_route("PUT", "/pulls/{number}/reviews/{id}/dismissals", "pull_requests", [](Call& call) {
    Pull& pull = call.pull(call.number());
    Review& review = find_review(pull, call.id("id"));
    if (call.body.value("message", "").empty()) invalid("PullRequestReview", "message is required");
    dismiss_review(call, pull, review);
    return ok(review_json(call, pull, review));
  });
  api.repo_route("GET", "/pulls/{number}/comments", "pull_requests", list_inline);
}

}  // namespace

void add_pull_routes(Api& api) {
  api.repo_route("GET", "/pulls", "pull_requests", list_pulls);
  api.repo_route("POST", "/pulls", "pull_requests",
                 [](Call& call) { return created(full_pull_json(call, create_pull(call, call.body))); });
  api.repo_route("GET", "/pulls/{number}", "pull_requests",
                 [](Call& call) { return ok(full_pull_json(call, call.pull(call.number()))); });
  api.repo_route("PATCH", "/pulls/{number}", "pull_requests", [](Call& call) {
    edit_item(call, call.pull(call.number()), call.body);
    return ok(full_pull_json(call, call.pull(call.number())));
  });
  api.repo_route("PUT", "/pulls/{number}/merge", "contents", [](Call& call) {
    Pull& pull = call.pull(call.number());
    merge_pull(call, pull, call.body);
    return ok({{"merged", true}, {"sha", pull.merge_commit}, {"message", "Pull Request successfully merged"}});
  });
  add_review_routes(api);
}

}  // namespace standin::gh
