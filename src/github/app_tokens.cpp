#include "github/app_tokens.hpp"

#include "github/client.hpp"
#include "github/exchange.hpp"
#include "sys/clock.hpp"
#include "sys/crypto.hpp"
#include "sys/secrets.hpp"

namespace cs::github {

std::string AppTokens::token(const RepoName& repo) {
  constexpr auto margin = std::chrono::minutes(10);  // enough for a slow fetch or push
  const std::lock_guard lock(mutex_);
  const auto known = tokens_.find(repo);
  if (known == tokens_.end() || known->second.expires_at - margin <= sys::now()) renew(repo);
  return tokens_.at(repo).value;
}

Permissions AppTokens::permissions(const RepoName& repo) {
  const std::lock_guard lock(mutex_);
  if (!tokens_.contains(repo)) renew(repo);
  return tokens_.at(repo).permissions;
}

void AppTokens::expect(const std::vector<RepoName>& repos) {
  const std::lock_guard lock(mutex_);
  expected_.insert(repos.begin(), repos.end());
}

void AppTokens::forget(const RepoName& repo) {
  const std::lock_guard lock(mutex_);
  tokens_.erase(repo);
}

std::string AppTokens::signed_jwt() const {
  // GitHub allows ten minutes; the minute of slack at each end is for clock drift.
  const auto now = sys::now().time_since_epoch().count();
  const auto claims = json::object({{"iat", now - 60}, {"exp", now + 540}, {"iss", app_.app_id}});
  const auto content = sys::to_base64_url(R"({"alg":"RS256","typ":"JWT"})") + "." + sys::to_base64_url(claims.dump());
  const auto signature = sys::sign_rs256(app_.secret, content);
  if (!signature) {
    fail(ErrorKind::invalid, "{} is not an RSA private key. Set it to the whole .pem file from the App's settings.",
         app_.source);
  }
  auto jwt = content + "." + sys::to_base64_url(*signature);
  sys::remember_secret(jwt);
  return jwt;
}

http::Response AppTokens::call_as_app(const std::string& method, const std::string& path,
                                      const std::string& body) const {
  auto reply = perform({method, api_url_ + path, body, [this] { return signed_jwt(); }, true});
  if (reply.status == 401) {
    fail(ErrorKind::denied, "GitHub refused App {}: {}. Check that {} is a current key of that App.", app_.app_id,
         failure_text(reply), app_.source);
  }
  return reply;
}

std::int64_t AppTokens::installation_of(const RepoName& repo) {
  const auto owner = repo_owner(repo);
  if (const auto known = installations_.find(owner); known != installations_.end()) return known->second;
  const auto reply = call_as_app("GET", fmt::format("/repos/{}/installation", repo), "");
  if (reply.status == 404) {
    fail(ErrorKind::denied, "App {} is not installed on {}. Install it there from the App's settings.", app_.app_id,
         repo);
  }
  if (!reply.ok()) fail_call(reply, fmt::format("find the App's installation on {}", repo));
  return installations_[owner] = json::Document(reply.body, "GitHub's reply")["id"].integer();
}

void AppTokens::renew(const RepoName& repo) {
  constexpr std::size_t most_repos = 500;  // that one token can name
  std::vector<RepoName> scope{repo};
  for (const auto& other : expected_) {
    const bool shares = expected_.contains(repo) && other != repo && repo_owner(other) == repo_owner(repo);
    if (shares && scope.size() < most_repos) scope.push_back(other);
  }
  const auto path = fmt::format("/app/installations/{}/access_tokens", installation_of(repo));
  const auto reply =
      call_as_app("POST", path, json::object({{"repositories", json::array_of(scope, repo_short_name)}}).dump());
  if (reply.status == 422 && scope.size() > 1) {
    // One repository without the App must not stop the others.
    for (const auto& other : scope) expected_.erase(other);
    return renew(repo);
  }
  if (!reply.ok()) fail_call(reply, fmt::format("get the App's token for {}", repo));

  const json::Document granted(reply.body, "GitHub's reply");
  Token token{granted["token"].str(), granted["expires_at"].time()};
  if (granted["permissions"].present()) {
    for (const auto& entry : granted["permissions"].members())
      token.permissions.emplace(entry.first, entry.second.text());
  }
  sys::remember_secret(token.value);
  for (const auto& name : scope) tokens_[name] = token;
}

}  // namespace cs::github
