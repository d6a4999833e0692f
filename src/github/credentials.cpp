#include "github/credentials.hpp"

#include <algorithm>
#include <initializer_list>

#include "core/text.hpp"
#include "sys/env.hpp"
#include "sys/secrets.hpp"

namespace cs::github {
namespace {

std::optional<Credentials> first_token(std::initializer_list<std::string_view> variables) {
  for (const auto variable : variables) {
    if (auto token = sys::secret_env(variable)) {
      return Credentials{.kind = TokenKind::personal, .source = std::string(variable), .secret = std::move(*token)};
    }
  }
  return std::nullopt;
}

bool is_job_token(std::string_view token) {
  constexpr std::array personal{"ghp_", "github_pat_", "gho_", "ghu_"};
  if (std::ranges::any_of(personal, [&](const char* prefix) { return token.starts_with(prefix); })) return false;
  return sys::in_actions() || token.starts_with("ghs_");
}

std::optional<Credentials> plain_token() {
  auto token = first_token({"GITHUB_TOKEN", "GH_TOKEN"});
  if (token && is_job_token(token->secret)) token->kind = TokenKind::actions;
  return token;
}

std::optional<Credentials> app_credentials() {
  constexpr std::string_view id_variable = "COUNTERSIGN_APP_ID";
  constexpr std::string_view key_variable = "COUNTERSIGN_APP_PRIVATE_KEY";
  const auto id = sys::env(id_variable);
  const auto key = sys::secret_env(key_variable);
  if (!id && !key) return std::nullopt;
  if (!id || !key) {
    fail(ErrorKind::invalid, "{} is set but {} is not. A GitHub App needs both.", id ? id_variable : key_variable,
         id ? key_variable : id_variable);
  }
  // A key that went through a one-line field has its line breaks spelled out.
  return Credentials{TokenKind::app, std::string(key_variable), text::replace_all(*key, "\\n", "\n"), *id};
}

std::string api_of_server(const std::string& server) {
  if (server == "https://github.com" || server.ends_with(".ghe.com"))
    return text::replace_all(server, "://", "://api.");
  return server + "/api/v3";
}

std::string without_suffix(const std::string& url, std::string_view suffix) {
  return url.ends_with(suffix) ? url.substr(0, url.size() - suffix.size()) : url;
}

}  // namespace

std::optional<Credentials> find_credentials() {
  if (auto app = app_credentials()) return app;
  if (auto personal = first_token({"COUNTERSIGN_TOKEN", "GH_PAT", "ORCHESTRATOR_PAT"})) return personal;
  return plain_token();
}

std::optional<Credentials> find_reviewer_credentials() {
  return first_token({"COUNTERSIGN_REVIEWER_TOKEN", "MAESTRO_REVIEWER_GH_TOKEN"});
}

std::optional<Credentials> find_job_credentials() {
  auto token = plain_token();
  return token && token->kind == TokenKind::actions && sys::in_actions() ? token : std::nullopt;
}

Urls find_urls() {
  Urls urls{sys::env_url("GITHUB_SERVER_URL", ""), sys::env_url("GITHUB_API_URL", ""),
            sys::env_url("GITHUB_GRAPHQL_URL", "")};
  if (urls.api.empty() && !urls.graphql.empty()) {
    urls.api = without_suffix(urls.graphql, "/graphql");
    if (urls.api.ends_with("/api")) urls.api += "/v3";
  }
  if (urls.api.empty()) urls.api = api_of_server(urls.server.empty() ? "https://github.com" : urls.server);
  if (urls.graphql.empty()) urls.graphql = without_suffix(urls.api, "/v3") + "/graphql";
  if (urls.server.empty()) {
    urls.server = urls.api.ends_with("/api/v3") ? without_suffix(urls.api, "/api/v3")
                                                : text::replace_all(urls.api, "://api.", "://");
  }
  return urls;
}

}  // namespace cs::github
