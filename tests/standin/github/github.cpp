#include "standin/github/github.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <fstream>

#include "standin/github/api.hpp"

namespace standin {
namespace {

bool is_graphql(const Request& request) {
  return request.path.ends_with("/graphql") && !rig::contains(request.path, "/repos/");
}

std::unique_ptr<gh::Api> all_routes() {
  auto api = std::make_unique<gh::Api>();
  for (const auto add : {gh::add_repository_routes, gh::add_issue_routes, gh::add_pull_routes, gh::add_check_routes,
                         gh::add_account_routes})
    add(*api);
  return api;
}

Response refusal_reply(const gh::Refusal& refusal) {
  Json body{{"message", refusal.what()},
            {"documentation_url", "https://docs.github.com/rest"},
            {"status", std::to_string(refusal.status)}};
  if (!refusal.errors.is_null()) body["errors"] = refusal.errors;
  return json_response(refusal.status, body);
}

}  // namespace

bool is_git(const Request& request) {
  return request.path.ends_with("/info/refs") || request.path.ends_with("/git-upload-pack") ||
         request.path.ends_with("/git-receive-pack");
}

bool is_api(const Request& request) { return !is_git(request) && !request.path.starts_with("/_logs/"); }

bool is_write(const Request& request) {
  if (is_graphql(request)) return rig::contains(request.body, "mutation ");
  return request.method != "GET" && !request.path.ends_with("/git-upload-pack") &&
         !request.path.ends_with("/access_tokens");
}

GitHub::GitHub(GitHubOptions options)
    : api_(all_routes()), server([this](const Request& request) { return handle(request); }, options.transport) {
  site.server_url = server.url();
  site.api_url = server.url() + (options.enterprise ? "/api/v3" : "");
  site.graphql_url = server.url() + (options.enterprise ? "/api/graphql" : "/graphql");
}

GitHub::~GitHub() {
  const char* folder = std::getenv("COUNTERSIGN_TRAFFIC");
  const std::lock_guard lock(mutex);
  if (!folder || traffic_.empty()) return;
  std::filesystem::create_directories(folder);
  std::ofstream out(rig::Path(folder) / (dir_.path().filename().string() + ".jsonl"));
  for (const Json& exchange : traffic_) out << exchange.dump(-1, ' ', false, Json::error_handler_t::replace) << '\n';
}

Strings GitHub::environment() const {
  return {{"GITHUB_SERVER_URL", site.server_url},
          {"GITHUB_API_URL", site.api_url},
          {"GITHUB_GRAPHQL_URL", site.graphql_url}};
}

Response GitHub::handle(const Request& request) {
  std::unique_lock lock(mutex);
  if (is_git(request)) return gh::answer_git(site, request, lock);
  if (!is_api(request)) return gh::answer_log_download(site, request);
  const bool stale = stale_.times > 0 && !is_write(request) && (!stale_.match || stale_.match(request));
  if (!stale) return handle_api(request, site);
  --stale_.times;
  stale_.past.tokens = site.tokens;
  return handle_api(request, stale_.past);
}

Response GitHub::handle_api(const Request& request, gh::Site& from) {
  const std::string prefix = site.api_url.substr(site.server_url.size());
  const bool graphql = request.method == "POST" && site.server_url + request.path == site.graphql_url;
  if (!graphql && !request.path.starts_with(prefix))
    return {404, "<html>Not Found</html>", {{"Content-Type", "text/html"}}};
  Response response;
  try {
    if (request.header("user-agent").empty())
      throw gh::Refusal(403, "Please make sure your request has a User-Agent header");
    response = graphql ? gh::answer_graphql(from, request, api_->fields)
                       : api_->answer(from, request, request.path.substr(prefix.size()));
  } catch (const gh::Refusal& refusal) {
    response = refusal_reply(refusal);
  }
  if (std::getenv("COUNTERSIGN_TRAFFIC") && request.header("x-invalid-on-purpose").empty()) {
    traffic_.push_back({{"method", request.method},
                        {"target", graphql ? "/graphql" : request.target.substr(prefix.size())},
                        {"request", request.body},
                        {"status", response.status},
                        {"response", response.body}});
  }
  return response;
}

Hosted GitHub::import(const std::string& name, const rig::Path& repository) {
  const std::lock_guard lock(mutex);
  using enum gh::Access;
  gh::Repo& repo = site.repos[gh::lower(name)] = {.name = name, .id = site.next_id(), .path = dir_ / (name + ".git")};
  repo.collaborators = {{"maintainer", admin}, {"contributor", write}, {"reviewer", write},
                        {"automation", write}, {"triager", triage},    {"stranger", read}};
  if (repository.empty()) {
    for (const char* folder : {"objects", "refs"}) std::filesystem::create_directories(repo.path / folder);
    rig::write_file(repo.path / "HEAD", "ref: refs/heads/main\n");
    rig::write_file(repo.path / "config", "[core]\n\tbare = true\n");
  } else {
    rig::git({}, {"clone", "-q", "--bare", "--template=", repository, repo.path});
    repo.default_branch = rig::git(repo.path, {"symbolic-ref", "--short", "HEAD"});
    Hosted(*this, repo).sync();
  }
  return {*this, repo};
}

Hosted GitHub::create(const std::string& name, const rig::Files& files) {
  const Hosted repo = import(name, {});
  if (!files.empty()) repo.commit("main", files, "Start the project");
  return repo;
}

Hosted GitHub::repo(const std::string& name) {
  const std::lock_guard lock(mutex);
  return {*this, site.repos.at(gh::lower(name))};
}

std::string GitHub::token(const gh::Token& token) {
  const std::lock_guard lock(mutex);
  return gh::issue_token(site, token);
}

std::string GitHub::actions_token(const std::string& repo, std::optional<Strings> permissions) {
  return token({gh::actions_bot, gh::TokenKind::actions, {repo}, std::move(permissions)});
}

const std::string& GitHub::app_private_key() { return gh::app_key(); }

std::vector<gh::Event> GitHub::take_events() {
  const std::lock_guard lock(mutex);
  std::vector<gh::Event> events;
  for (; events_taken_ < site.events.size(); ++events_taken_) {
    const gh::Event& event = site.events[events_taken_];
    if (!event.suppressed && !event.needs_approval) events.push_back(event);
  }
  return events;
}

gh::Event GitHub::last_event(const std::string& name, const std::string& action) {
  const std::lock_guard lock(mutex);
  for (auto event = site.events.rbegin(); event != site.events.rend(); ++event) {
    if (event->name == name && (action.empty() || event->payload.value("action", "") == action)) return *event;
  }
  throw std::runtime_error(fmt::format("GitHub has had no {} {} event", name, action));
}

gh::Site GitHub::snapshot() {
  const std::lock_guard lock(mutex);
  auto events = std::exchange(site.events, {});  // large, and no request reads them
  gh::Site copy = site;
  site.events = std::move(events);
  return copy;
}

void GitHub::serve_stale(gh::Site past, Match match, int times) {
  const std::lock_guard lock(mutex);
  stale_ = {std::move(past), std::move(match), times};
}

}  // namespace standin
