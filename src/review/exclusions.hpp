// Which files go unread. Only the default branch decides; nothing in a file excludes it.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/diff.hpp"
#include "core/settings/review.hpp"

namespace cs::review {

class ExclusionPolicy {
 public:
  // `gitattributes` is the default branch's, at the root.
  ExclusionPolicy(const ReviewSettings& settings, std::string_view gitattributes);

  // A renamed file must be excluded under both of its names.
  std::optional<std::string> reason(const FileChange& change) const;

  // A media file is excluded only once it is known not to be text.
  bool is_media(const FileChange& change) const;

 private:
  std::optional<std::string> reason(const FileVersion& file) const;

  const ReviewSettings& settings_;
  std::vector<std::pair<std::string, bool>> generated_;  // patterns in order; the last match decides
};

bool is_lock_file(std::string_view path);

// The hosts that a lock file would download from, in lower case.
std::set<std::string> download_hosts(std::string_view path, std::string_view content);

// By the share of control bytes, so that a stray NUL does not hide source code.
bool is_binary(std::string_view content);

}  // namespace cs::review
