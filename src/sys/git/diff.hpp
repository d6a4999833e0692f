// Diffs read from git objects alone: no attribute, driver or configuration can change them.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/diff.hpp"
#include "sys/git/repository.hpp"

struct git_blob;

namespace cs::git {

// Sorted by path, with renames paired as git pairs them. Nothing where more than `limit` paths differ.
std::optional<std::vector<FileChange>> changed_files(const Repository& repository, const Sha& before, const Sha& after,
                                                     std::size_t limit);

// One side of a diff: a blob, or text that stands for something else, such as a submodule.
class Content {
 public:
  Content(std::string text = "") : text_(std::move(text)) {}
  Content(const Repository& repository, const Sha& blob);

  std::string_view text() const;
  const git_blob* blob() const { return blob_.get(); }

 private:
  std::shared_ptr<git_blob> blob_;
  std::string text_;
};

// With three lines of context. Any bytes count as text.
std::vector<Hunk> diff_text(const Content& before, const Content& after);

}  // namespace cs::git
