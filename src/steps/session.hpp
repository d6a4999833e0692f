// What every step that talks to GitHub works with.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/config.hpp"
#include "core/decide.hpp"
#include "core/state.hpp"
#include "sys/git/remote.hpp"

namespace cs::github {
class Client;
struct RepoInfo;
}  // namespace cs::github
namespace cs::store {
class StateStore;
}

namespace cs::steps {

// Everything is loaded on first use, and the getters are safe from several threads.
class Session {
 public:
  // `home` holds the configuration and the state: the repository itself, or the hub.
  // Default: GITHUB_REPOSITORY, else the current checkout's origin.
  Session(const std::optional<RepoName>& home, bool dry_run);
  ~Session();

  const RepoName& home();
  std::optional<RepoName> known_home();  // nothing in a checkout that is not from GitHub
  bool dry_run() const;
  std::optional<RunId> run() const;  // nothing outside Actions

  github::Client& github();

  // From the default branch: of `home` on GitHub, or of the checkout where there is no token.
  const Config& config();
  // Changes it for this run, as a ticket does. Not while other threads read it.
  void configure(const std::function<void(Config&)>& change);
  std::vector<RepoName> served();  // the hub's list, or just `home`
  bool serves(const RepoName& repo);
  void require_served(const RepoName& repo);  // Error(invalid) otherwise

  // On `home` in Actions or with --repo, else on the checkout's origin, else in the checkout.
  // In a dry run its updates change nothing outside this process.
  store::StateStore& store();

  git::Remote remote(const RepoName& repo);
  // A scratch repository for `repo`'s commits, shared by the steps of this run.
  const git::Repository& objects(const RepoName& repo);
  Sha default_tip(const RepoName& repo);  // instruction files are read from this commit
  std::string default_branch(const RepoName& repo);

  // Saves a request where a listing has brought it already.
  void note_repo_info(const RepoName& repo, github::RepoInfo info);
  Sha merge_base(const RepoName& repo, const Sha& base, const Sha& head);

  Policy policy(const RepoName& repo);

 private:
  const github::RepoInfo& info(const RepoName& repo);

  struct Parts;
  std::unique_ptr<Parts> parts_;
};

// For commands that work on a checkout with no GitHub: the default branch's configuration.
Config checkout_config(const git::Repository& checkout);

}  // namespace cs::steps
