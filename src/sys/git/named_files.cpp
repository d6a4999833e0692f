#include "sys/git/named_files.hpp"

#include <deque>
#include <utility>

#include "sys/git/handle.hpp"

namespace cs::git {

std::vector<std::string> named_files(const Repository& repository, const Sha& commit,
                                     const std::set<std::string_view>& folders, std::span<const char* const> names) {
  std::vector<std::string> found;
  std::deque<std::pair<std::string, git_oid>> queue = {
      {"", *git_commit_tree_id(find_commit(repository.raw(), commit))}};
  for (; !queue.empty(); queue.pop_front()) {
    const auto& [folder, id] = queue.front();
    Tree tree;
    check(git_tree_lookup(tree.out(), repository.raw(), &id), "read a folder");
    for (const char* name : names) {
      const git_tree_entry* entry = git_tree_entry_byname(tree, name);
      if (entry != nullptr && git_tree_entry_type(entry) == GIT_OBJECT_BLOB) found.push_back(folder + name);
    }
    for (std::size_t i = 0; i < git_tree_entrycount(tree); ++i) {
      const git_tree_entry* entry = git_tree_entry_byindex(tree, i);
      if (git_tree_entry_type(entry) != GIT_OBJECT_TREE) continue;
      std::string inner = folder + git_tree_entry_name(entry) + "/";
      if (folders.contains(inner)) queue.emplace_back(std::move(inner), *git_tree_entry_id(entry));
    }
  }
  return found;
}

}  // namespace cs::git
