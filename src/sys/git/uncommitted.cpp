#include "sys/git/uncommitted.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "sys/crypto.hpp"
#include "sys/git/handle.hpp"

namespace cs::git {
namespace {

Diff diff_to_work_dir(const Repository& checkout, const Sha& head, unsigned flags) {
  git_diff_options options;
  check(git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION), "compare the working tree");
  options.flags = flags | GIT_DIFF_INCLUDE_TYPECHANGE | GIT_DIFF_IGNORE_SUBMODULES;
  Diff diff;
  check(git_diff_tree_to_workdir_with_index(diff.out(), checkout.raw(), find_tree(checkout.raw(), head), &options),
        "compare the working tree");
  return diff;
}

}  // namespace

Uncommitted uncommitted(const Repository& checkout) {
  const auto head = checkout.resolve("HEAD");
  if (!head) fail(ErrorKind::invalid, "this repository has no commit yet; make one first");
  Uncommitted found{.head = *head};
  std::string stamps = head->str();
  const Diff diff = diff_to_work_dir(checkout, *head, GIT_DIFF_INCLUDE_UNTRACKED);
  for (std::size_t i = 0; i < git_diff_num_deltas(diff); ++i) {
    const git_diff_delta* delta = git_diff_get_delta(diff, i);
    (delta->status == GIT_DELTA_UNTRACKED ? found.untracked : found.paths).emplace_back(delta->new_file.path);
    struct stat file {};
    lstat((checkout.work_dir().value() / delta->new_file.path).c_str(), &file);  // all zero where it was deleted
    stamps += fmt::format("\n{} {} {} {} {}", delta->new_file.path, static_cast<int>(delta->status), file.st_size,
                          file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
    found.saved_at = std::max(found.saved_at, Time(Seconds(file.st_mtim.tv_sec)));
  }
  found.stamp = sys::sha256_hex(stamps);
  return found;
}

Sha snapshot(const Repository& checkout, const Sha& head) {
  const Diff diff = diff_to_work_dir(checkout, head, 0);
  std::vector<git_tree_update> updates(git_diff_num_deltas(diff));
  for (std::size_t i = 0; i < updates.size(); ++i) {
    const git_diff_delta* delta = git_diff_get_delta(diff, i);
    if (delta->status == GIT_DELTA_CONFLICTED) {
      fail(ErrorKind::conflict, "{} has a merge conflict; resolve it first", delta->old_file.path);
    }
    updates[i] = {GIT_TREE_UPDATE_REMOVE, {}, static_cast<git_filemode_t>(delta->new_file.mode), delta->new_file.path};
    if (delta->status == GIT_DELTA_DELETED) continue;
    updates[i].action = GIT_TREE_UPDATE_UPSERT;
    check(git_blob_create_from_workdir(&updates[i].id, checkout.raw(), delta->new_file.path), "read a changed file");
  }
  const Commit parent = find_commit(checkout.raw(), head);
  git_oid id;
  check(git_tree_create_updated(&id, checkout.raw(), find_tree(checkout.raw(), head), updates.size(), updates.data()),
        "store the working tree");
  if (git_oid_equal(&id, git_commit_tree_id(parent)) != 0) return head;
  Tree tree;
  check(git_tree_lookup(tree.out(), checkout.raw(), &id), "store the working tree");
  const git_signature* who = git_commit_committer(parent);
  check(git_commit_create_v(&id, checkout.raw(), nullptr, who, who, nullptr, "Uncommitted changes", tree, 1,
                            static_cast<const git_commit*>(static_cast<git_commit*>(parent))),
        "store the working tree");
  return to_sha(id);
}

sys::Path own_git_dir(const Repository& checkout) { return git_repository_path(checkout.raw()); }

}  // namespace cs::git
