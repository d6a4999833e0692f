// People, their permissions, and the App.
#include <fmt/format.h>

#include "standin/github/api.hpp"

namespace standin::gh {
namespace {

Response show_permission(Call& call) {
  const std::string login = call.params["login"];
  const Access access = is_bot(login) ? Access::none : access_of(call.repo, {login});
  const Access coarse = access == Access::maintain ? Access::write : access == Access::triage ? Access::read : access;
  Json user = user_json(call.site, login);
  user["role_name"] = role_name(access);
  return ok({{"permission", role_name(coarse)}, {"role_name", role_name(access)}, {"user", user}});
}

std::string owner_of(const Repo& repo) { return repo.name.substr(0, repo.name.find('/')); }
bool has_app(const Site& site, const Repo& repo) {
  return site.app.repos.empty() || site.app.repos.contains(repo.name);
}

Response show_installation(Call& call) {
  verify_app_jwt(call.site, call.request.header("authorization"));
  if (!has_app(call.site, call.repo)) not_found();
  const Id id = id_of(owner_of(call.repo));
  const std::string url = fmt::format("{}/app/installations/{}", call.site.api_url, id);
  Json account = user_json(call.site, owner_of(call.repo));
  account["name"] = account["slug"] = account["login"];  // the schema wants a user that is also an enterprise
  account["created_at"] = account["updated_at"] = nullptr;
  return ok({{"id", id},
             {"app_id", call.site.app.id},
             {"app_slug", call.site.app.slug},
             {"target_id", id},
             {"target_type", "Organization"},
             {"account", account},
             {"single_file_name", nullptr},
             {"repository_selection", "selected"},
             {"access_tokens_url", url + "/access_tokens"},
             {"html_url", url},
             {"repositories_url", url},
             {"events", Json::array()},
             {"permissions", call.site.app.permissions},
             {"created_at", time_json(call.site.now())},
             {"updated_at", time_json(call.site.now())},
             {"suspended_by", nullptr},
             {"suspended_at", nullptr}});
}

Response create_app_token(Call& call) {
  verify_app_jwt(call.site, call.request.header("authorization"));
  const App& app = call.site.app;
  Token token{app.slug + "[bot]",
              TokenKind::app,
              {},
              call.body.value("permissions", app.permissions),
              std::time(nullptr) + app.token_seconds};
  std::set<std::string> wanted = call.body.value("repositories", std::set<std::string>{});
  const bool all = wanted.empty();
  for (const auto& entry : call.site.repos) {
    const Repo& repo = entry.second;
    if (id_of(owner_of(repo)) != call.id("id") || !has_app(call.site, repo)) continue;
    if (all || std::erase_if(wanted, [&](Text name) { return lower(owner_of(repo) + "/" + name) == lower(repo.name); }))
      token.repos.insert(repo.name);
  }
  if (!wanted.empty())
    throw Refusal(
        422, "There is at least one repository that does not exist or is not accessible to the parent installation.");
  if (token.repos.empty()) not_found();
  for (const auto& [name, level] : *token.permissions) {
    if (!app.permissions.contains(name) || (level == "write" && app.permissions.at(name) != level)) {
      throw Refusal(422, "The permissions requested are not granted to this installation.");
    }
  }
  return created({{"token", issue_token(call.site, token)},
                  {"expires_at", time_json(token.expires_at)},
                  {"permissions", *token.permissions}});
}

}  // namespace

void add_account_routes(Api& api) {
  api.repo_route("GET", "/collaborators/{login}/permission", "metadata", show_permission, Access::write);
  api.route("GET", "/repos/{owner}/{repo}/installation", show_installation);
  api.route("POST", "/app/installations/{id}/access_tokens", create_app_token);
}

}  // namespace standin::gh
