#include "steps/session.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "agents/reach.hpp"
#include "codec/config.hpp"
#include "core/text.hpp"
#include "github/origin.hpp"
#include "github/repository.hpp"
#include "steps/review_change.hpp"
#include "store/state_store.hpp"
#include "sys/env.hpp"

namespace cs::steps {
namespace {

// Made on first use. Each has its own lock, so that different ones load at the same time.
template <class T>
class Lazy {
 public:
  template <class Make>
  T& get(const Make& make) {
    const std::lock_guard lock(mutex_);
    if (!value_) value_.reset(new T(make()));
    return *value_;
  }

 private:
  std::mutex mutex_;
  std::unique_ptr<T> value_;
};

template <class T>
class LazyByKey {
 public:
  Lazy<T>& operator[](const std::string& key) {
    const std::lock_guard lock(mutex_);
    return values_[key];
  }

 private:
  std::mutex mutex_;
  std::map<std::string, Lazy<T>> values_;
};

Config load_config(const std::optional<std::string>& file) {
  auto config = parse_config(file.value_or(""));
  agents::remember_keys(config.agents);
  return config;
}

std::optional<RepoName> repo_of_origin() {
  const auto checkout = git::Repository::find(".");
  const auto origin = checkout ? checkout->remote_url("origin") : std::nullopt;
  return origin ? github::repo_at(*origin) : std::nullopt;
}

}  // namespace

struct Session::Parts {
  std::optional<RepoName> given_home;
  bool dry_run = false;
  Lazy<std::optional<RepoName>> home;
  Lazy<github::Client> github;
  Lazy<Config> config;
  Lazy<store::StateStore> store;
  LazyByKey<github::RepoInfo> info;
  LazyByKey<git::Repository> objects;
  LazyByKey<Sha> merge_bases;

  const std::optional<RepoName>& find_home() {
    return home.get([&] {
      if (given_home) return given_home;
      const auto named = sys::env("GITHUB_REPOSITORY");
      return named ? parse_repo(*named) : repo_of_origin();
    });
  }
};

Session::Session(const std::optional<RepoName>& home, bool dry_run) : parts_(std::make_unique<Parts>()) {
  parts_->given_home = home;
  parts_->dry_run = dry_run;
}

Session::~Session() = default;

const RepoName& Session::home() {
  const auto& home = parts_->find_home();
  if (!home) {
    fail(ErrorKind::invalid,
         "No repository is known. Run this in a clone whose origin is on {}, or pass --repo OWNER/NAME.",
         github::find_urls().server);
  }
  return *home;
}

std::optional<RepoName> Session::known_home() { return parts_->find_home(); }

bool Session::dry_run() const { return parts_->dry_run; }

std::optional<RunId> Session::run() const {
  const auto id = text::to_integer(sys::env("GITHUB_RUN_ID").value_or(""));
  if (!sys::in_actions() || !id) return std::nullopt;
  return RunId{*id, static_cast<int>(text::to_integer(sys::env("GITHUB_RUN_ATTEMPT").value_or("")).value_or(1))};
}

github::Client& Session::github() {
  return parts_->github.get([&] { return github::Client(dry_run()); });
}

const Config& Session::config() {
  return parts_->config.get([&] {
    const bool on_github =
        parts_->given_home || sys::in_actions() || (github::find_credentials() && parts_->find_home());
    if (!on_github) return checkout_config(git::Repository::open("."));
    return load_config(info(home()).config);
  });
}

void Session::configure(const std::function<void(Config&)>& change) {
  const auto& loaded = config();
  change(parts_->config.get([&] { return loaded; }));
}

std::vector<RepoName> Session::served() {
  const auto& listed = config().github.hub_repos;
  return listed.empty() ? std::vector{home()} : listed;
}

bool Session::serves(const RepoName& repo) {
  const auto repos = served();
  return std::find(repos.begin(), repos.end(), repo) != repos.end();
}

void Session::require_served(const RepoName& repo) {
  if (serves(repo)) return;
  fail(ErrorKind::invalid, "{} does not serve {}. To serve it, add it to `repos` under [hub] in {}.", home(), repo,
       config_path);
}

store::StateStore& Session::store() {
  return parts_->store.get([&] {
    if (parts_->find_home()) return store::StateStore(remote(home()), dry_run());
    auto checkout = git::Repository::open(".");
    if (const auto origin = checkout.remote_url("origin")) return store::StateStore(git::Remote{*origin}, dry_run());
    return store::StateStore(std::move(checkout), dry_run());
  });
}

git::Remote Session::remote(const RepoName& repo) {
  if (github::find_credentials()) return github().remote(repo);
  return {fmt::format("{}/{}.git", github::find_urls().server, repo)};
}

const git::Repository& Session::objects(const RepoName& repo) {
  return parts_->objects[repo.str()].get(git::Repository::scratch);
}

const github::RepoInfo& Session::info(const RepoName& repo) {
  return parts_->info[repo.str()].get([&] { return github::repo_info(github(), repo); });
}

void Session::note_repo_info(const RepoName& repo, github::RepoInfo info) {
  parts_->info[repo.str()].get([&] { return std::move(info); });
}

Sha Session::default_tip(const RepoName& repo) { return info(repo).tip; }
std::string Session::default_branch(const RepoName& repo) { return info(repo).default_branch; }

Sha Session::merge_base(const RepoName& repo, const Sha& base, const Sha& head) {
  return parts_->merge_bases[base.str() + head.str()].get(
      [&] { return github::merge_base(github(), repo, base, head); });
}

Policy Session::policy(const RepoName& repo) {
  return {config(), policy_hash(config(), info(repo).policy_blobs), github().pushes_start_ci()};
}

Config checkout_config(const git::Repository& checkout) {
  const auto branch = checkout.default_branch_ref();
  const auto tip = branch ? checkout.resolve(*branch) : std::nullopt;
  return load_config(tip ? checkout.read_file(*tip, std::string(config_path)) : std::nullopt);
}

}  // namespace cs::steps
