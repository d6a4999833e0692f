// Where GitHub is and how we sign in, from the environment.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "core/names.hpp"

namespace cs::github {

inline constexpr std::string_view actions_login = "github-actions[bot]";

enum class TokenKind { actions, personal, app };
constexpr auto names(TokenKind) { return std::to_array<std::string_view>({"actions", "personal", "app"}); }

using Permissions = std::map<std::string, std::string>;  // such as {"pull_requests", "write"}

struct Credentials {
  TokenKind kind = TokenKind::actions;
  std::string source;  // the variable, for messages
  std::string secret;  // the token, or an App's private key
  std::string app_id;
};

// The first of: COUNTERSIGN_APP_ID with COUNTERSIGN_APP_PRIVATE_KEY; COUNTERSIGN_TOKEN, GH_PAT or
// ORCHESTRATOR_PAT; GITHUB_TOKEN or GH_TOKEN. The last two are the job's own token in Actions,
// unless their prefix shows a person's.
std::optional<Credentials> find_credentials();
// COUNTERSIGN_REVIEWER_TOKEN or MAESTRO_REVIEWER_GH_TOKEN.
std::optional<Credentials> find_reviewer_credentials();
// The job's own token, in Actions, whichever others are set.
std::optional<Credentials> find_job_credentials();

// GITHUB_SERVER_URL, GITHUB_API_URL and GITHUB_GRAPHQL_URL. One that is unset follows from those
// that are set, so that an Enterprise token is never sent to github.com.
struct Urls {
  std::string server;
  std::string api;
  std::string graphql;
};
Urls find_urls();

}  // namespace cs::github
