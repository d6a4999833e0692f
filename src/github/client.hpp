// GitHub's REST and GraphQL APIs, from any thread. Constructing a client makes no request.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "codec/json.hpp"
#include "github/credentials.hpp"
#include "sys/git/remote.hpp"
#include "sys/http.hpp"

namespace cs::github {

struct Call {
  std::string method = "GET";
  std::string path;  // below /repos/OWNER/NAME, with its query: "/pulls/7/reviews"
  std::optional<json::Value> body;
  bool repeatable = false;  // a POST that does no harm twice; other methods are taken to be so
  // For any other POST: looks whether it was stored after all. It is sent again only if not.
  std::function<bool()> took_effect;
};

// GitHub's own words for a failed call, or why no reply came.
std::string failure_text(const http::Response& reply);
// No reply, or a server error: GitHub may or may not have acted, so look before trying again.
bool outcome_unknown(const http::Response& reply);
// 401 and 403 are `denied`, other client errors `conflict`, the rest `transient`. `doing`: "merge a/b#7".
[[noreturn]] void fail_call(const http::Response& reply, std::string_view doing);

// src/github/queries/NAME.graphql, and any query text, with the fragments that it spreads.
std::string query_text(std::string_view name);
std::string with_fragments(std::string text);

class Client {
 public:
  // Reads the URLs and the credentials from the environment; Error(invalid) where there are none.
  explicit Client(bool dry_run);
  Client(Credentials credentials, bool dry_run);
  ~Client();

  bool dry_run() const;
  TokenKind token_kind() const;
  bool pushes_start_ci() const { return token_kind() != TokenKind::actions; }
  // The identity that posts reviews, or null where none is configured.
  Client* reviewer();
  // For reads that include check runs: this client, unless only the job's token may see them.
  Client& checks_reader(const RepoName& repo);

  // Who we are: lower case, a bot with "[bot]". Free after any query that selects `viewer { login }`.
  std::string login(const RepoName& repo);

  // An App's token is made for `repo` alone and renewed before it expires, so ask again for each use.
  git::Remote remote(const RepoName& repo);
  std::optional<Permissions> permissions(const RepoName& repo);  // GitHub tells only an App
  // Before visiting many repositories: lets an App make one token for each owner's share of them.
  void expect_repos(const std::vector<RepoName>& repos);

  // Gives the reply whatever its status. Waits out a rate limit, and tries again after a server
  // error only where that is safe. Bodies are redacted. In a dry run, anything but GET throws.
  http::Response send(const RepoName& repo, const Call& call);

  // These throw unless the call succeeded. An empty reply reads as null.
  json::Document get(const RepoName& repo, const std::string& path);
  std::optional<json::Document> find(const RepoName& repo, const std::string& path);  // nothing on 404
  json::Document write(const RepoName& repo, const Call& call);
  // Visits every item of every page, or throws. `key` names the list where a page is an object.
  void for_each(const RepoName& repo, const std::string& path, const std::function<void(const json::View&)>& visit,
                std::string_view key = "");

  // The whole reply: read from ["data"]. `$owner` and `$name` are filled in where the query declares
  // them. Any entry in "errors" throws, unless `tolerate` accepts it. A mutation must do no harm
  // twice, and throws in a dry run.
  using Tolerance = std::function<bool(const json::View& error)>;
  json::Document query(const RepoName& repo, std::string_view text, json::Value variables = json::object(),
                       const Tolerance& tolerate = {});

  // Real permission, as of this run; a bot never has it. At most one request for each login, and
  // none for a collaborator who was listed with a pull request.
  bool can_write(const RepoName& repo, const std::string& login);
  void note_collaborators(const RepoName& repo, const json::View& connection);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace cs::github
