#include <sstream>

#include "standin/github/api.hpp"

namespace standin::gh {
namespace {

// The permission that these routes need depends on whether the number is a pull request's.
Issue& permitted(const Call& call, Issue& item) {
  need(call, call.is_pull(item) ? "pull_requests" : "issues", call.request.method == "GET" ? "read" : "write");
  return item;
}
Issue& item_in(const Call& call) { return permitted(call, call.item(call.number())); }

Response labels_on(const Call& call, const Issue& item) { return ok(issue_json(call, item)["labels"]); }

Response list_issues(Call& call) {
  std::vector<const Issue*> items;
  for (int number = 1; number <= call.repo.last_number; ++number) {
    if (!call.repo.issues.contains(number) && !call.repo.pulls.contains(number)) continue;
    const Issue& item = call.item(number);
    const std::string state = call.query("state", "open");
    bool wanted = (state == "all" || (state == "open") == item.open()) &&
                  lower(call.query("creator", item.by)) == lower(item.by) &&
                  time_json(item.updated_at) >= Json(call.query("since"));
    std::istringstream labels(call.query("labels"));
    for (std::string label; std::getline(labels, label, ',');) wanted = wanted && item.has_label(label);
    if (wanted) items.push_back(&item);
  }
  if (call.query("sort") == "updated")
    std::stable_sort(items.begin(), items.end(), [](auto* a, auto* b) { return a->updated_at < b->updated_at; });
  if (call.query("direction", "desc") == "desc") std::reverse(items.begin(), items.end());
  Json list = Json::array();
  for (const Issue* item : items) list.push_back(issue_json(call, *item));
  return paged(call, list);
}

void add_comment_routes(Api& api) {
  api.repo_route("GET", "/issues/{number}/comments", "metadata", [](Call& call) {
    const Issue& item = item_in(call);
    Json list = Json::array();
    for (const Comment& comment : item.comments) list.push_back(comment_json(call, item, comment));
    return paged(call, list);
  });
  api.repo_route(
      "POST", "/issues/{number}/comments", "metadata",
      [](Call& call) {
        Issue& item = item_in(call);
        return created(comment_json(call, item, add_comment(call, item, call.body.at("body"))));
      },
      Access::read);
  api.repo_route("PATCH", "/issues/comments/{id}", "metadata", [](Call& call) {
    const auto [item, comment] = find_comment(call.repo, call.id("id"));
    permitted(call, *item);
    rewrite(call, *comment, call.body.at("body"));
    emit_about(call, *item, "edited", {{"comment", comment_json(call, *item, *comment)}});
    return ok(comment_json(call, *item, *comment));
  });
}

void add_label_routes(Api& api) {
  api.repo_route(
      "POST", "/issues/{number}/labels", "metadata",
      [](Call& call) {
        Issue& item = item_in(call);
        for (const Json& name : call.body.is_array() ? call.body : call.body.at("labels")) add_label(call, item, name);
        return labels_on(call, item);
      },
      Access::triage);
  api.repo_route(
      "DELETE", "/issues/{number}/labels/{name*}", "metadata",
      [](Call& call) {
        remove_label(call, item_in(call), call.params["name"]);
        return labels_on(call, item_in(call));
      },
      Access::triage);
  api.repo_route("GET", "/labels", "metadata", [](Call& call) {
    Json list = Json::array();
    for (const auto& [name, colour] : call.repo.labels) list.push_back(label_json(call, name));
    return paged(call, list);
  });
  api.repo_route("POST", "/labels", "issues", [](Call& call) {
    const std::string name = call.body.at("name");
    for (const auto& [known, colour] : call.repo.labels) {
      if (lower(known) != lower(name)) continue;
      throw Refusal(422, "Validation Failed",
                    Json::array({{{"resource", "Label"}, {"code", "already_exists"}, {"field", "name"}}}));
    }
    if (call.body.value("description", "").size() > 100)
      invalid("Label", "description is too long (maximum is 100 characters)");
    call.repo.labels[name] = call.body.value("color", "ededed");
    return created(label_json(call, name));
  });
}

}  // namespace

void add_issue_routes(Api& api) {
  api.repo_route("GET", "/issues", "issues", list_issues);
  api.repo_route(
      "POST", "/issues", "issues",
      [](Call& call) {
        // Labels from someone who may not set them are dropped in silence.
        const Json labels =
            access_of(call.repo, call.by) >= Access::write ? call.body.value("labels", Json::array()) : Json::array();
        return created(
            issue_json(call, create_issue(call, call.body.at("title"), call.body.value("body", ""), labels)));
      },
      Access::read);
  api.repo_route("GET", "/issues/{number}", "metadata", [](Call& call) { return ok(issue_json(call, item_in(call))); });
  api.repo_route(
      "PATCH", "/issues/{number}", "metadata",
      [](Call& call) {
        edit_item(call, item_in(call), call.body);
        return ok(issue_json(call, item_in(call)));
      },
      Access::triage);
  add_comment_routes(api);
  add_label_routes(api);
}

}  // namespace standin::gh
