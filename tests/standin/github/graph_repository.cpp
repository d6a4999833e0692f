// The roots of queries and mutations, and a repository's own fields.
#include <fmt/format.h>

#include "standin/github/api.hpp"
#include "standin/github/graph.hpp"
#include "standin/github/objects.hpp"
#include "support/git.hpp"

namespace standin::gh {
namespace {

Value object_node(Act& act, Text expression) {
  need(act, "contents");
  const std::size_t colon = expression.find(':');
  const auto sha = resolve(act.repo, expression.substr(0, colon));
  if (!sha) return nullptr;
  if (colon == std::string::npos) return commit_node(act, *sha);
  const std::string path = expression.substr(colon + 1);
  const auto entry = entry_at(act.repo, *sha, path);
  if (!entry) return nullptr;
  if (Text text = entry->content; entry->type == "blob") {
    const bool binary = text.find('\0') != std::string::npos;
    return Json{{"__typename", "Blob"},
                {"oid", entry->oid},
                {"text", binary ? Json() : Json(text.substr(0, 512'000))},
                {"isBinary", binary},
                {"isTruncated", text.size() > 512'000},
                {"byteSize", text.size()}};
  }
  return Json{{"__typename", "Tree"}, {"oid", entry->oid}};
}

Value collaborators_of(Act& act, const Json& args) {
  if (!may(act, "metadata", "read", Access::write))
    throw Refusal(403, "You do not have permission to view repository collaborators.");
  std::vector<Value> people;
  for (const auto& [login, access] : act.repo.collaborators) {
    if (lower(args.value("login", login)) != login) continue;
    people.emplace_back("User", [login = login, access = access](Text field, const Json&) -> Value {
      if (field == "permission") return upper(role_name(access));
      return field == "login" ? Value(login) : Value::unknown();
    });
  }
  return connection("RepositoryCollaborator", people, args);
}

// `labels` matches an item that has any of them.
bool passes_filters(const Issue& item, Text state, const Json& args) {
  const Json labels = args.value("labels", Json::array());
  const std::string by = args.value("filterBy", Json::object()).value("createdBy", item.by);
  return is_listed(args, "states", state) && lower(by) == lower(item.by) &&
         (labels.empty() ||
          std::any_of(labels.begin(), labels.end(), [&](const Json& name) { return item.has_label(name); }));
}

Value in_order(Text type, std::vector<Value> nodes, const Json& args) {
  const Json order = args.value("orderBy", Json::object());
  if (order.value("direction", "") == "DESC") std::reverse(nodes.begin(), nodes.end());
  return connection(type, std::move(nodes), args);
}

Value items_field(Act& act, Text field, const Json& args) {
  const int number = args.value("number", 0);
  std::vector<Value> nodes;
  if (field.starts_with("pullRequest")) need(act, "pull_requests");
  if (field.starts_with("issue")) need(act, "issues");
  if (field == "pullRequest" && act.repo.pulls.contains(number)) return pull_node(act, act.pull(number));
  if (field == "issue" && act.repo.issues.contains(number)) return issue_node(act, act.item(number));
  if (field == "pullRequest" || field == "issue") {
    throw Refusal(404, fmt::format("Could not resolve to {} with the number of {}.",
                                   field == "issue" ? "an Issue" : "a PullRequest", number));
  }
  if (field == "pullRequests") {
    for (auto& [key, pull] : act.repo.pulls) {
      if (passes_filters(pull,
                         pull.merged() ? "MERGED"
                         : pull.open() ? "OPEN"
                                       : "CLOSED",
                         args) &&
          is_listed(args, "headRefName", pull.branch) && is_listed(args, "baseRefName", pull.base)) {
        nodes.push_back(pull_node(act, pull));
      }
    }
    return in_order("PullRequest", std::move(nodes), args);
  }
  if (field != "issues") return Value::unknown();
  for (auto& [key, issue] : act.repo.issues) {
    if (passes_filters(issue, issue.open() ? "OPEN" : "CLOSED", args)) nodes.push_back(issue_node(act, issue));
  }
  return in_order("Issue", std::move(nodes), args);
}

struct Roots {
  Site& site;
  Token token;
  std::deque<Act> acts;

  Act& act_in(Repo& repo) {
    for (Act& act : acts) {
      if (&act.repo == &repo) return act;
    }
    return acts.emplace_back(Act{site, repo, token});
  }

  Value query(Text field, const Json& args) {
    if (field == "viewer") return Json{{"login", token.login}, {"databaseId", id_of(token.login)}};
    if (field != "repository") return Value::unknown();
    const std::string name = args.at("owner").get<std::string>() + "/" + args.at("name").get<std::string>();
    Repo* repo = find_repo(site, name);
    if (!repo || access_of(*repo, token) == Access::none)
      throw Refusal(404, "Could not resolve to a Repository with the name '" + name + "'.");
    return repository_node(act_in(*repo));
  }

  static Value payload(Text key, const Value& node) {
    return {"Payload", [=](Text field, const Json&) {
              return field == key ? node : field == "clientMutationId" ? Value(nullptr) : Value::unknown();
            }};
  }

  static Value change_pull(Act& act, Pull& pull, Text field, const Json& input) {
    need(act, "contents", "write", Access::write);
    need(act, "pull_requests", "write", Access::write);
    const std::string head = input.value("expectedHeadOid", "");
    if (field == "enablePullRequestAutoMerge") {
      enable_auto_merge(act, pull, lower(input.value("mergeMethod", "MERGE")), head);
    } else if (field == "disablePullRequestAutoMerge") {
      if (!std::exchange(pull.auto_merge, std::nullopt))
        throw Refusal(422, "Can't disable auto-merge for this pull request.");
    } else if (field == "enqueuePullRequest") {
      enqueue(act, pull, head);
    } else if (field == "dequeuePullRequest") {
      if (!std::exchange(pull.queued, false)) throw Refusal(422, "Pull request is not in the merge queue");
    } else {
      return Value::unknown();
    }
    return payload("pullRequest", pull_node(act, pull));
  }

  Value mutation(Text field, const Json& input) {
    const std::string id = input.value("pullRequestId", input.value("threadId", input.value("id", "")));
    for (auto& [name, repo] : site.repos) {
      for (auto& [number, pull] : repo.pulls) {
        if (id == node_id("PR", pull.id)) return change_pull(act_in(repo), pull, field, input);
        for (Review& review : pull.reviews) {
          for (InlineComment& comment : review.comments) {
            if (id != node_id("PRRT", comment.id)) continue;
            need(act_in(repo), "contents", "write", Access::write);  // as GitHub asks, though it changes no contents
            comment.resolved = field == "resolveReviewThread";
            run_auto_merges(act_in(repo));
            return payload("thread", thread_node(act_in(repo), pull, review, comment));
          }
        }
      }
    }
    throw Refusal(404, "Could not resolve to a node with the global id of '" + id + "'");
  }
};

}  // namespace

std::string upper(std::string text) {
  for (char& c : text) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return text;
}

bool is_listed(const Json& args, const char* filter, Text value) {
  return !args.contains(filter) || std::find(args[filter].begin(), args[filter].end(), value) != args[filter].end();
}

// Unlike REST, it gives a bot's login without "[bot]".
Value actor_node(Text login) {
  if (login.empty()) return nullptr;
  return Json{{"__typename", is_bot(login) ? "Bot" : "User"}, {"login", login.substr(0, login.find('['))}};
}

Value label_node(Text name) { return Json{{"name", name}, {"id", node_id("LA", id_of(name))}}; }

Value ref_node(Act& act, const Repo& repo, Text branch) {
  if (!repo.branches.contains(branch)) return nullptr;
  return {"Ref", [&act, branch, sha = repo.branches.at(branch)](Text field, const Json&) -> Value {
            if (field == "name") return branch;
            return field == "target" ? commit_node(act, sha) : Value::unknown();
          }};
}

Value repository_node(Act& act) {
  return {"Repository", [&act](Text field, const Json& args) -> Value {
            const Repo& repo = act.repo;
            if (field == "id") return node_id("R", repo.id);
            if (field == "nameWithOwner") return repo.name;
            if (field == "url") return web_url(act);
            if (field == "defaultBranchRef") return ref_node(act, repo, repo.default_branch);
            if (field == "object") return object_node(act, args.value("expression", args.value("oid", "")));
            if (field == "collaborators") return collaborators_of(act, args);
            return items_field(act, field, args);
          }};
}

Response answer_graphql(Site& site, const Request& request, const ExtraFields& extra) {
  Roots roots{site, authenticate(site, request.header("authorization"))};
  if (roots.token.login.empty()) throw Refusal(401, "This endpoint requires you to be authenticated.");
  const Json body = request.json();
  if (!body.is_object()) throw Refusal(400, "Problems parsing JSON");
  const Value query("Query", [&](Text field, const Json& args) { return roots.query(field, args); });
  const Value mutation("Mutation",
                       [&](Text field, const Json& args) { return roots.mutation(field, args.at("input")); });
  return ok(execute(body.at("query"), body.value("variables", Json()), query, mutation, extra));
}

}  // namespace standin::gh
