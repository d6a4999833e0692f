// Questions about a hosted repository's commits. Answers about SHAs never change, so they are remembered.
#pragma once

#include "standin/github/act.hpp"

namespace standin::gh {

struct CommitInfo {
  std::string sha, tree, author, message;
  std::vector<std::string> parents;
  Time at = 0;
};

struct FileChange {
  std::string path;
  int additions = 0, deletions = 0;
};

struct Entry {
  std::string oid, type, content;
};

std::optional<Entry> entry_at(const Repo& repo, Text sha, Text path);
std::optional<std::string> resolve(const Repo& repo, Text revision);  // a branch, "HEAD" or a SHA, to a commit
CommitInfo commit_info(const Repo& repo, Text sha);
std::vector<std::string> commits_between(const Repo& repo, Text base, Text head);  // oldest first
std::optional<std::string> merge_base(const Repo& repo, Text base, Text head);
std::optional<std::string> merged_tree(const Repo& repo, Text base, Text head);  // nothing on a conflict
std::vector<FileChange> changed_files(const Repo& repo, Text base, Text head);   // since the merge base

// The first and last line of each hunk of `path` on one side; nothing if the change leaves it alone.
std::optional<std::vector<std::pair<int, int>>> hunks(const Repo& repo, Text base, Text head, Text path, Text side);

}  // namespace standin::gh
