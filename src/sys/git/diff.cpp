#include "sys/git/diff.hpp"

#include <algorithm>
#include <string>

#include "sys/git/handle.hpp"
#include "sys/git/renames.hpp"

namespace cs::git {
namespace {

// libgit2's own tree diff visits every file. This skips equal subtrees, so that its cost follows
// the size of the change and not that of the repository.
class TreeComparison {
 public:
  TreeComparison(git_repository* repository, std::size_t limit) : repository_(repository), limit_(limit) {}

  // False once a limit is passed. Either tree may be null.
  bool compare(const git_tree* before, const git_tree* after, const std::string& folder) {
    // Empty folders can be nested and repeated without end, and add no change to count.
    if (folder.size() > longest_path || ++folders_ > limit_ * 10) return false;
    for (std::size_t i = 0, j = 0;;) {
      const git_tree_entry* left = before != nullptr ? git_tree_entry_byindex(before, i) : nullptr;
      const git_tree_entry* right = after != nullptr ? git_tree_entry_byindex(after, j) : nullptr;
      if (left == nullptr && right == nullptr) return true;
      const int order = left == nullptr ? 1 : right == nullptr ? -1 : git_tree_entry_cmp(left, right);
      i += order <= 0 ? 1 : 0;
      j += order >= 0 ? 1 : 0;
      if (!compare_entries(order <= 0 ? left : nullptr, order >= 0 ? right : nullptr, folder)) return false;
    }
  }

  std::vector<FileChange> changes;

 private:
  static constexpr std::size_t longest_path = 4096;

  static FileVersion version(const git_tree_entry* entry, const std::string& path) {
    if (entry == nullptr) return {};
    return {path, to_sha(*git_tree_entry_id(entry)), static_cast<std::uint32_t>(git_tree_entry_filemode(entry))};
  }

  Tree subtree(const git_tree_entry* entry) const {
    Tree tree;
    if (entry != nullptr) check(git_tree_lookup(tree.out(), repository_, git_tree_entry_id(entry)), "read a folder");
    return tree;
  }

  bool compare_entries(const git_tree_entry* before, const git_tree_entry* after, const std::string& folder) {
    if (before != nullptr && after != nullptr && git_tree_entry_filemode(before) == git_tree_entry_filemode(after) &&
        git_oid_equal(git_tree_entry_id(before), git_tree_entry_id(after)) != 0) {
      return true;
    }
    const git_tree_entry* either = before != nullptr ? before : after;
    const std::string path = folder + git_tree_entry_name(either);
    if (git_tree_entry_type(either) == GIT_OBJECT_TREE) return compare(subtree(before), subtree(after), path + "/");
    changes.push_back({version(before, path), version(after, path)});
    return changes.size() <= limit_;
  }

  git_repository* repository_;
  std::size_t limit_;
  std::size_t folders_ = 0;
};

LineRange hunk_range(int start, int count) { return {count == 0 ? start + 1 : start, count}; }

int begin_hunk(const git_diff_delta* /*delta*/, const git_diff_hunk* hunk, void* hunks) {
  static_cast<std::vector<Hunk>*>(hunks)->push_back(
      {hunk_range(hunk->old_start, hunk->old_lines), hunk_range(hunk->new_start, hunk->new_lines)});
  return 0;
}

int add_hunk_line(const git_diff_delta* /*delta*/, const git_diff_hunk* /*hunk*/, const git_diff_line* line,
                  void* hunks) {
  std::string& text = static_cast<std::vector<Hunk>*>(hunks)->back().text;
  // The other kinds of line are "\n\\ No newline at end of file\n", which ends the line before.
  if (line->origin == ' ' || line->origin == '+' || line->origin == '-') text += line->origin;
  text.append(line->content, line->content_len);
  return 0;
}

}  // namespace

std::optional<std::vector<FileChange>> changed_files(const Repository& repository, const Sha& before, const Sha& after,
                                                     std::size_t limit) {
  TreeComparison comparison(repository.raw(), limit);
  if (!comparison.compare(find_tree(repository.raw(), before), find_tree(repository.raw(), after), "")) {
    return std::nullopt;
  }
  pair_renames(repository, comparison.changes);
  std::sort(comparison.changes.begin(), comparison.changes.end(),
            [](const FileChange& a, const FileChange& b) { return a.path() < b.path(); });
  return std::move(comparison.changes);
}

Content::Content(const Repository& repository, const Sha& blob) {
  const git_oid id = to_oid(blob);
  git_blob* found = nullptr;
  check(git_blob_lookup(&found, repository.raw(), &id), "read a file");
  blob_.reset(found, git_blob_free);
}

std::string_view Content::text() const {
  if (!blob_) return text_;
  return {static_cast<const char*>(git_blob_rawcontent(blob())), static_cast<std::size_t>(git_blob_rawsize(blob()))};
}

std::vector<Hunk> diff_text(const Content& before, const Content& after) {
  start();
  git_diff_options options;
  git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION);
  options.flags = GIT_DIFF_FORCE_TEXT | GIT_DIFF_INDENT_HEURISTIC;
  std::vector<Hunk> hunks;
  // libgit2 hashes buffers, which costs as much as comparing them. Empty paths match no attribute.
  const auto is_stored = [](const Content& side) { return side.blob() != nullptr || side.text().empty(); };
  check(is_stored(before) && is_stored(after)
            ? git_diff_blobs(before.blob(), "", after.blob(), "", &options, nullptr, nullptr, begin_hunk, add_hunk_line,
                             &hunks)
            : git_diff_buffers(before.text().data(), before.text().size(), "", after.text().data(), after.text().size(),
                               "", &options, nullptr, nullptr, begin_hunk, add_hunk_line, &hunks),
        "compare two versions of a file");
  // libgit2 drops the result of its diff algorithm, so a lack of memory there looks like no change.
  if (hunks.empty() && before.text() != after.text()) {
    fail(ErrorKind::transient, "Could not compare two versions of a file: out of memory.");
  }
  return hunks;
}

}  // namespace cs::git
