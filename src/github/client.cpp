#include "github/client.hpp"

#include <map>
#include <mutex>

#include "core/text.hpp"
#include "github/app_tokens.hpp"
#include "github/exchange.hpp"
#include "sys/clock.hpp"
#include "sys/env.hpp"
#include "sys/secrets.hpp"

namespace cs::github {
namespace {

Credentials required_credentials() {
  if (auto credentials = find_credentials()) return std::move(*credentials);
  fail(ErrorKind::invalid, "no GitHub token. Set GITHUB_TOKEN, for example to the output of `gh auth token`.");
}

json::Document reply_document(const http::Response& reply) {
  return {reply.body.empty() ? std::string_view("null") : std::string_view(reply.body), "GitHub's reply"};
}

[[noreturn]] void fail_graphql(const RepoName& repo, const json::View& error) {
  const auto type = error["type"].str_or();
  const auto words = fmt::format("GitHub answered for {}: {}", repo, text::one_line(error["message"].str_or(type)));
  if (type == "FORBIDDEN" || type == "INSUFFICIENT_SCOPES") {
    fail(ErrorKind::denied, "{} (the token lacks a permission; `countersign doctor` checks it)", words);
  }
  if (type == "NOT_FOUND") fail(ErrorKind::conflict, "{} (it does not exist, or the token cannot see it)", words);
  throw Error(type == "UNPROCESSABLE" ? ErrorKind::conflict : ErrorKind::transient, words);
}

}  // namespace

struct Client::Parts {
  Credentials credentials;
  bool dry_run = false;
  Urls urls = find_urls();
  std::unique_ptr<AppTokens> app;
  std::unique_ptr<Client> reviewer;
  std::unique_ptr<Client> checks_reader;

  struct Limited {
    Time until;
    http::Response reply;
  };

  std::mutex mutex;  // for the three below
  std::string login;
  std::map<RepoName, std::map<std::string, bool>> can_write;  // by login
  std::map<std::pair<std::string, bool>, Limited> limited;    // an App has limits for each owner, and GraphQL its own

  std::string token(const RepoName& repo) const { return app ? app->token(repo) : credentials.secret; }

  http::Response exchange(const RepoName& repo, Exchange call) {
    const std::pair quota(app ? repo_owner(repo) : "", call.url == urls.graphql);
    {
      // GitHub may ban a client that keeps asking while it is limited.
      const std::lock_guard lock(mutex);
      if (const auto& known = limited[quota]; sys::now() < known.until) return known.reply;
    }
    call.token = [&] { return token(repo); };
    auto reply = perform(call);
    if (reply.status == 401 && app) {
      app->forget(repo);  // revoked before its time
      reply = perform(call);
    }
    if (const auto wait = rate_limit_wait(reply)) {
      const std::lock_guard lock(mutex);
      limited[quota] = {sys::now() + *wait, reply};
    }
    return reply;
  }

  void refuse_in_dry_run(std::string_view what) const {
    if (dry_run) fail(ErrorKind::conflict, "a dry run does not write to GitHub ({})", what);
  }
};

Client::Client(Credentials credentials, bool dry_run) : parts_(std::make_unique<Parts>()) {
  if (credentials.kind == TokenKind::app) parts_->app = std::make_unique<AppTokens>(credentials, parts_->urls.api);
  parts_->credentials = std::move(credentials);
  parts_->dry_run = dry_run;
}

Client::Client(bool dry_run) : Client(required_credentials(), dry_run) {
  if (auto reviewer = find_reviewer_credentials()) {
    parts_->reviewer = std::make_unique<Client>(std::move(*reviewer), dry_run);
  }
  // GitHub gives a fine-grained personal token no access to checks.
  if (auto job = parts_->credentials.secret.starts_with("github_pat_") ? find_job_credentials() : std::nullopt) {
    parts_->checks_reader = std::make_unique<Client>(std::move(*job), dry_run);
  }
}

Client::~Client() = default;

bool Client::dry_run() const { return parts_->dry_run; }
TokenKind Client::token_kind() const { return parts_->credentials.kind; }
Client* Client::reviewer() { return parts_->reviewer.get(); }

Client& Client::checks_reader(const RepoName& repo) {
  // A job's token reaches its own repository alone.
  const bool use_job = parts_->checks_reader && text::iequals(repo.str(), sys::env("GITHUB_REPOSITORY").value_or(""));
  return use_job ? *parts_->checks_reader : *this;
}

git::Remote Client::remote(const RepoName& repo) {
  return {fmt::format("{}/{}.git", parts_->urls.server, repo), parts_->token(repo)};
}

std::optional<Permissions> Client::permissions(const RepoName& repo) {
  return parts_->app ? std::optional(parts_->app->permissions(repo)) : std::nullopt;
}

void Client::expect_repos(const std::vector<RepoName>& repos) {
  if (parts_->app) parts_->app->expect(repos);
}

std::string Client::login(const RepoName& repo) {
  {
    const std::lock_guard lock(parts_->mutex);
    if (!parts_->login.empty()) return parts_->login;
  }
  // Unlike GET /user, this also answers for a job's token and an App's.
  return text::lower(query(repo, query_text("viewer"))["data"]["viewer"]["login"].text());
}

http::Response Client::send(const RepoName& repo, const Call& call) {
  if (call.method != "GET") parts_->refuse_in_dry_run(call.method + " " + call.path);
  return parts_->exchange(repo, {.method = call.method,
                                 .url = fmt::format("{}/repos/{}{}", parts_->urls.api, repo, call.path),
                                 .body = call.body ? sys::redact(call.body->dump()) : "",
                                 .repeatable = call.repeatable || call.method != "POST",
                                 .took_effect = call.took_effect});
}

json::Document Client::write(const RepoName& repo, const Call& call) {
  const auto reply = send(repo, call);
  if (!reply.ok()) fail_call(reply, fmt::format("{} {}{}", call.method, repo, call.path));
  return reply_document(reply);
}

json::Document Client::get(const RepoName& repo, const std::string& path) { return write(repo, {.path = path}); }

std::optional<json::Document> Client::find(const RepoName& repo, const std::string& path) {
  const auto reply = send(repo, {.path = path});
  if (reply.status == 404) return std::nullopt;
  if (!reply.ok()) fail_call(reply, fmt::format("GET {}{}", repo, path));
  return reply_document(reply);
}

void Client::for_each(const RepoName& repo, const std::string& path,
                      const std::function<void(const json::View&)>& visit, std::string_view key) {
  constexpr int most_pages = 100;
  // Pages are asked for by number, so that the token never follows a URL from a reply.
  for (int page = 1; page <= most_pages; ++page) {
    const char separator = text::contains(path, "?") ? '&' : '?';
    const auto reply = send(repo, {.path = fmt::format("{}{}per_page=100&page={}", path, separator, page)});
    if (!reply.ok()) fail_call(reply, fmt::format("GET page {} of {}{}", page, repo, path));
    const auto document = reply_document(reply);
    for (const auto& item : (key.empty() ? document.root() : document[key]).items()) visit(item);
    if (!text::contains(reply.header("link"), "rel=\"next\"")) return;
  }
  fail(ErrorKind::conflict, "{}{} has more than {} items, which is past what countersign reads", repo, path,
       most_pages * 100);
}

json::Document Client::query(const RepoName& repo, std::string_view text, json::Value variables,
                             const Tolerance& tolerate) {
  if (text::trim(text).starts_with("mutation")) parts_->refuse_in_dry_run(text::first_line(text));
  if (text::contains(text, "$owner:")) variables.set("owner", repo_owner(repo));
  if (text::contains(text, "$name:")) variables.set("name", repo_short_name(repo));
  const auto body = json::object({{"query", text}, {"variables", std::move(variables)}});
  const auto reply = parts_->exchange(
      repo, {.method = "POST", .url = parts_->urls.graphql, .body = sys::redact(body.dump()), .repeatable = true});
  if (!reply.ok() || rate_limit_wait(reply)) fail_call(reply, fmt::format("query GitHub about {}", repo));

  auto document = reply_document(reply);
  for (const auto& error : document["errors"].items_or_none()) {
    if (!tolerate || !tolerate(error)) fail_graphql(repo, error);
  }
  if (!document["data"].is_object()) document["data"].fail_expected("an object");
  if (const auto viewer = document["data"]["viewer"]["login"]; viewer.present()) {
    const std::lock_guard lock(parts_->mutex);
    parts_->login = text::lower(viewer.text());
  }
  return document;
}

void Client::note_collaborators(const RepoName& repo, const json::View& connection) {
  if (!connection.present()) return;  // only tokens that can push may list them
  const std::lock_guard lock(parts_->mutex);
  auto& known = parts_->can_write[repo];
  for (const auto& edge : connection["edges"].items_or_none()) {
    if (!edge["node"].present()) continue;
    const auto permission = edge["permission"].text();
    known[text::lower(edge["node"]["login"].text())] =
        permission == "WRITE" || permission == "MAINTAIN" || permission == "ADMIN";
  }
}

bool Client::can_write(const RepoName& repo, const std::string& login) {
  const auto name = text::lower(login);
  if (name.empty() || name.ends_with("[bot]")) return false;
  {
    const std::lock_guard lock(parts_->mutex);
    const auto& known = parts_->can_write[repo];
    if (const auto found = known.find(name); found != known.end()) return found->second;
  }
  // The list can leave out members of an organisation whom the token may not see.
  const auto reply = find(repo, fmt::format("/collaborators/{}/permission", http::encode(name)));
  const auto permission = reply ? (*reply)["permission"].str() : "none";
  const std::lock_guard lock(parts_->mutex);
  return parts_->can_write[repo][name] = permission == "write" || permission == "admin";
}

}  // namespace cs::github
