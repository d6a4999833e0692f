// Fetches from and pushes to a URL or a local path. Failures in transit are retried.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sys/git/repository.hpp"

namespace cs::git {

struct Remote {
  std::string url;    // an SSH address is reached over HTTPS, with the token
  std::string token;  // empty: anonymous
};

// git@host:owner/name.git and ssh://git@host/owner/name.git as HTTPS; anything else as it is.
std::string over_https(const std::string& url);

// Tags and pull requests' refs may be left out.
std::map<std::string, Sha> list_refs(const Remote& remote);

// Neither moves a ref. `tip_only` makes `into` shallow, so use it only with a scratch repository.
// Nothing else may use `into` meanwhile: libgit2 reloads its list of shallow commits without a lock.
enum class History { tip_only, whole };
std::optional<Sha> fetch_ref(const Repository& into, const Remote& remote, const std::string& ref, History history);
void fetch_commits(const Repository& into, const Remote& remote, const std::vector<Sha>& commits, History history);

enum class PushOutcome {
  pushed,    // also where the ref was at that commit already, as after a push whose reply was lost
  moved,     // the ref was not at `expected`
  rejected,  // by a hook or a rule, or by a race that the server settled
};
struct PushResult {
  PushOutcome outcome = PushOutcome::rejected;
  std::string message;
};

// Compare-and-swap on `ref`: it must be at `expected` (nothing: not exist). An empty `commit` deletes it.
PushResult push(const Repository& from, const Remote& remote, const std::string& ref, const Sha& commit,
                const std::optional<Sha>& expected);

}  // namespace cs::git
