// The stand-in's routes. A test that needs one more adds it to its own GitHub, and later ones win:
//   github.api().repo_route("GET", "/topics", "metadata", [](gh::Call& call) { return gh::ok({{"names", {"shop"}}});
//   });
#pragma once

#include <mutex>

#include "standin/github/graphql.hpp"
#include "standin/github/shapes.hpp"

namespace standin::gh {

struct Call : Act {
  const Request& request;
  Strings params;  // of the path
  Json body;

  Id id(Text name) const;
  int number() const { return static_cast<int>(id("number")); }
  std::string query(Text name, Text fallback = "") const;
  std::string commit(Text revision) const;  // or 404
};

Response ok(const Json& body);
Response created(const Json& body);
Response no_content();
// One page, with its Link header. With `key` the page is an object, which also has `total_count`.
Response paged(const Call& call, const Json& items, Text key = "");

struct Api {
  using Handler = std::function<Response(Call&)>;
  struct Route {
    std::string method, pattern, permission;
    Access least;
    Handler handler;
  };
  std::vector<Route> routes;
  ExtraFields fields;

  // In a pattern {name} is one segment, and {name*} as many as it takes.
  void route(Text method, Text pattern, Handler handler);
  // Below /repos/{owner}/{repo}. The token needs `permission`: to read for GET, else to write.
  // A person needs the role `least`, by default read for GET and write otherwise.
  void repo_route(Text method, Text pattern, Text permission, Handler handler, Access least = Access::none);

  Response answer(Site& site, const Request& request, Text path) const;
};

void add_repository_routes(Api& api);
void add_issue_routes(Api& api);
void add_pull_routes(Api& api);
void add_check_routes(Api& api);
void add_account_routes(Api& api);

Response answer_graphql(Site& site, const Request& request, const ExtraFields& extra);
Response answer_git(Site& site, const Request& request, std::unique_lock<std::recursive_mutex>& lock);
Response answer_log_download(Site& site, const Request& request);

}  // namespace standin::gh
