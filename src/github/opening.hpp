// Opens and closes pull requests, and finds those that a branch already has.
#pragma once

#include <string>
#include <vector>

#include "core/pull.hpp"
#include "github/client.hpp"

namespace cs::github {

struct BranchPull {
  int number = 0;
  std::string url;
  PullState state = PullState::open;
  Sha head;
  Time created_at;
};

// Open or not, newest first. A fork's branch of the same name does not count.
std::vector<BranchPull> pulls_from_branch(Client& client, const RepoName& repo, const std::string& branch);

struct NewPull {
  std::string head_ref;
  std::string base_ref;
  std::string title;
  std::string body;
};
// Safe to repeat: where the branch has an open pull request, that one is the result.
BranchPull open_pull(Client& client, const RepoName& repo, const NewPull& pull);

void close_pull(Client& client, const Subject& subject);

}  // namespace cs::github
