#include "core/glob.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <vector>

#include "core/text.hpp"

namespace cs {
namespace {

// Whether the pattern's segments match the first of the path's.
bool segments_match(std::span<const std::string_view> pattern, std::span<const std::string_view> path) {
  if (pattern.empty()) return true;
  if (path.empty()) return false;
  if (pattern[0] == "**") return segments_match(pattern.subspan(1), path) || segments_match(pattern, path.subspan(1));
  return fnmatch(std::string(pattern[0]).c_str(), std::string(path[0]).c_str(), 0) == 0 &&
         segments_match(pattern.subspan(1), path.subspan(1));
}

}  // namespace

bool glob_matches(std::string_view pattern, std::string_view path) {
  pattern = text::trim(pattern);
  if (pattern.starts_with("./")) pattern.remove_prefix(1);
  if (pattern.empty() || pattern == "/") return false;
  auto segments = text::split(pattern, '/');
  const bool anchored = text::contains(pattern.substr(0, pattern.size() - 1), "/");
  if (segments.back().empty()) segments.back() = "*";
  if (segments.front().empty()) segments.erase(segments.begin());
  if (!anchored) segments.insert(segments.begin(), "**");
  return segments_match(segments, text::split(path, '/'));
}

bool any_glob_matches(std::span<const std::string> patterns, std::string_view path) {
  return std::any_of(patterns.begin(), patterns.end(),
                     [&](const auto& pattern) { return glob_matches(pattern, path); });
}

}  // namespace cs
