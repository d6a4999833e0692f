// git's smart HTTP protocol over sys/http. libgit2's own client would open a connection for each
// operation, load the certificates again, and wait for a 401 before it sends the token.
#pragma once

#include <git2.h>

#include <exception>
#include <vector>

#include "core/error.hpp"
#include "sys/git/remote.hpp"

namespace cs::git {

// A fetch by commit id needs only the server's capabilities, so an earlier list of refs will do.
enum class Listing { fresh, any };

struct TransportContext {
  Remote remote;
  Listing listing = Listing::fresh;
  std::vector<Sha> held;       // commits that the server has, though no ref of its may name them
  std::exception_ptr failure;  // what libgit2 can pass on only as a code
};

int make_transport(git_transport** out, git_remote* owner, TransportContext& context);

}  // namespace cs::git
