#include "standin/github/api.hpp"

#include <fmt/format.h>

#include <iostream>

#include "standin/github/objects.hpp"

namespace standin::gh {
namespace {

bool fits(std::string_view pattern, std::string_view path, Strings& params) {
  const std::size_t open = pattern.find('{');
  if (open == pattern.npos) return pattern == path;
  if (!path.starts_with(pattern.substr(0, open))) return false;
  const std::size_t close = pattern.find('}');
  const bool many = pattern[close - 1] == '*';
  for (std::size_t end = open + 1; end <= path.size() && (many || path[end - 1] != '/'); ++end) {
    if (!fits(pattern.substr(close + 1), path.substr(end), params)) continue;
    params[std::string(pattern.substr(open + 1, close - open - 1 - many))] = path.substr(open, end - open);
    return true;
  }
  return false;
}

}  // namespace

Id Call::id(Text name) const { return std::atoll(params.at(name).c_str()); }

std::string Call::query(Text name, Text fallback) const {
  return request.query.contains(name) ? request.query.at(name) : fallback;
}

std::string Call::commit(Text revision) const {
  const auto sha = resolve(repo, revision);
  if (!sha) not_found();
  return *sha;
}

Response ok(const Json& body) { return json_response(200, body); }
Response created(const Json& body) { return json_response(201, body); }
Response no_content() { return {204}; }

Response paged(const Call& call, const Json& items, Text key) {
  const std::size_t size = std::clamp(std::stoi(call.query("per_page", "30")), 1, key == "variables" ? 30 : 100);
  const std::size_t page = std::max(1, std::stoi(call.query("page", "1")));
  Json shown = Json::array();
  for (std::size_t i = (page - 1) * size; i < std::min(items.size(), page * size); ++i) shown.push_back(items[i]);
  Response response = ok(key.empty() ? shown : Json{{"total_count", items.size()}, {key, shown}});

  std::string url = call.site.server_url + call.request.target;
  if (!rig::contains(url, "?")) url += "?";
  for (const std::string marker : {"?page=", "&page="}) {
    if (const auto at = url.find(marker); at != url.npos) url.erase(at + 1, url.find('&', at + 1) - at - 1);
  }
  if (!url.ends_with('?') && !url.ends_with('&')) url += '&';
  std::string links;
  const auto link = [&](std::size_t to, const char* rel) {
    links += fmt::format("{}<{}page={}>; rel=\"{}\"", links.empty() ? "" : ", ", url, to, rel);
  };
  if (page > 1) link(page - 1, "prev");
  if (page * size < items.size()) {
    link(page + 1, "next");
    link((items.size() + size - 1) / size, "last");
  }
  if (!links.empty()) response.headers["Link"] = links;
  return response;
}

void Api::route(Text method, Text pattern, Handler handler) {
  routes.push_back({method, pattern, "", Access::none, std::move(handler)});
}

void Api::repo_route(Text method, Text pattern, Text permission, Handler handler, Access least) {
  if (least == Access::none) least = method == "GET" ? Access::read : Access::write;
  routes.push_back({method, "/repos/{owner}/{repo}" + pattern, permission, least, std::move(handler)});
}

Response Api::answer(Site& site, const Request& request, Text path) const {
  for (auto route = routes.rbegin(); route != routes.rend(); ++route) {
    Strings params;
    if (route->method != request.method || !fits(route->pattern, path, params)) continue;
    const bool as_app = request.header("authorization").starts_with("Bearer eyJ");  // its routes verify the JWT
    if (as_app && !route->permission.empty()) throw Refusal(401, "Bad credentials");
    const Token token = as_app ? Token{} : authenticate(site, request.header("authorization"));
    Repo none;
    Repo* repo = params.contains("repo") ? find_repo(site, params["owner"] + "/" + params["repo"]) : &none;
    if (!repo) not_found();
    Call call{{site, *repo, token}, request, params, request.body.empty() ? Json::object() : request.json()};
    if (call.body.is_discarded()) throw Refusal(400, "Problems parsing JSON");
    if (!route->permission.empty())
      need(call, route->permission, request.method == "GET" ? "read" : "write", route->least);
    try {
      return route->handler(call);
    } catch (const Json::exception& error) {  // a missing key, or one of the wrong type
      throw Refusal(422, std::string("Invalid request.\n\n") + error.what());
    }
  }
  // Not a 404, which a client may take to mean that the thing is absent.
  const std::string message = fmt::format("The stand-in has no route for {} {}", request.method, path);
  std::cerr << message << '\n';
  throw Refusal(400, message);
}

}  // namespace standin::gh
