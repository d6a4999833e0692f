#include "sys/git/uncommitted.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "sys/crypto.hpp"
#include "sys/git/handle.hpp"

namespace cs::git {
namespace {

Diff diff_to_work_dir(const Repository& checkout, const Sha& head, unsigned flags) {
  Index index;
  check(git_repository_index(index.out(), checkout.raw()), "read git's index, which must be neither split nor sparse");
  git_diff_options options;
  check(git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION), "compare the working tree");
  options.flags = flags | GIT_DIFF_INCLUDE_TYPECHANGE | GIT_DIFF_IGNORE_SUBMODULES;
  // libgit2 takes the files that a sparse checkout leaves out for deleted.
  options.payload = static_cast<git_index*>(index);
  options.notify_cb = [](const git_diff*, const git_diff_delta* delta, const char*, void* payload) {
    if (delta->status != GIT_DELTA_DELETED) return 0;
    const auto* entry = git_index_get_bypath(static_cast<git_index*>(payload), delta->old_file.path, 0);
    return entry != nullptr && (entry->flags_extended & GIT_INDEX_ENTRY_SKIP_WORKTREE) != 0 ? 1 : 0;
  };
  Diff diff;
  check(git_diff_tree_to_workdir_with_index(diff.out(), checkout.raw(), find_tree(checkout.raw(), head), &options),
        "compare the working tree");
  return diff;
}

// libgit2 runs no filter program, so it would store the plain text of a file that git encrypts.
bool needs_filter_program(const Repository& checkout, const char* path) {
  const char* filter = nullptr;
  check(git_attr_get(&filter, checkout.raw(), GIT_ATTR_CHECK_FILE_THEN_INDEX, path, "filter"), "read .gitattributes");
  return git_attr_value(filter) == GIT_ATTR_VALUE_STRING;
}

Tree updated_tree(const Repository& checkout, const Tree& tree, const std::vector<git_tree_update>& updates) {
  git_oid id;
  check(git_tree_create_updated(&id, checkout.raw(), tree, updates.size(), updates.data()), "store the working tree");
  Tree updated;
  check(git_tree_lookup(updated.out(), checkout.raw(), &id), "store the working tree");
  return updated;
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
  std::vector<git_tree_update> removals;
  std::vector<git_tree_update> writes;
  for (std::size_t i = 0; i < git_diff_num_deltas(diff); ++i) {
    const git_diff_delta* delta = git_diff_get_delta(diff, i);
    const git_diff_file& file = delta->new_file;
    if (delta->status == GIT_DELTA_CONFLICTED) {
      fail(ErrorKind::conflict, "{} has a merge conflict; resolve it first", delta->old_file.path);
    }
    if (delta->status != GIT_DELTA_DELETED && needs_filter_program(checkout, file.path)) continue;
    if (delta->status == GIT_DELTA_DELETED || delta->status == GIT_DELTA_TYPECHANGE) {
      removals.push_back({GIT_TREE_UPDATE_REMOVE, {}, {}, file.path});
    }
    if (delta->status == GIT_DELTA_DELETED) continue;
    writes.push_back({GIT_TREE_UPDATE_UPSERT, file.id, static_cast<git_filemode_t>(file.mode), file.path});
    if (file.mode == GIT_FILEMODE_COMMIT) continue;
    check(git_blob_create_from_workdir(&writes.back().id, checkout.raw(), file.path), "read a changed file");
  }
  // In one update libgit2 would refuse a file that gives way to a folder.
  const Tree tree = updated_tree(checkout, updated_tree(checkout, find_tree(checkout.raw(), head), removals), writes);
  const Commit parent = find_commit(checkout.raw(), head);
  if (git_oid_equal(git_tree_id(tree), git_commit_tree_id(parent)) != 0) return head;
  git_oid id;
  const git_signature* who = git_commit_committer(parent);
  check(git_commit_create_v(&id, checkout.raw(), nullptr, who, who, nullptr, "Uncommitted changes", tree, 1,
                            static_cast<const git_commit*>(static_cast<git_commit*>(parent))),
        "store the working tree");
  return to_sha(id);
}

sys::Path own_git_dir(const Repository& checkout) { return git_repository_path(checkout.raw()); }

}  // namespace cs::git
