#include "core/glob.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "core/text.hpp"

namespace cs {
namespace {

// In these, "**" stands for any number of segments, or none. A final slash is left out.
std::vector<std::string_view> segments_of(std::string_view pattern) {
  if (pattern.ends_with('/')) pattern.remove_suffix(1);
  auto segments = text::split(pattern, '/');
  if (segments.back() == "**") segments.insert(segments.end() - 1, "*");
  if (!text::contains(pattern, "/")) segments.insert(segments.begin(), "**");
  if (segments.front().empty()) segments.erase(segments.begin());
  return segments;
}

// Only the last "**" is ever tried again, so that no pattern takes exponential time.
bool segments_match(std::span<const std::string_view> pattern, std::span<const std::string_view> path) {
  std::size_t at = 0;
  std::optional<std::pair<std::size_t, std::size_t>> retry;
  for (std::size_t next = 0; next < path.size();) {
    if (at < pattern.size() && pattern[at] == "**") {
      retry = {++at, next};
    } else if (at < pattern.size() &&
               fnmatch(std::string(pattern[at]).c_str(), std::string(path[next]).c_str(), 0) == 0) {
      ++at;
      ++next;
    } else if (retry) {
      at = retry->first;
      next = ++retry->second;
    } else {
      return false;
    }
  }
  return std::all_of(pattern.begin() + at, pattern.end(), [](std::string_view rest) { return rest == "**"; });
}

}  // namespace

bool glob_names(std::string_view pattern, std::string_view path) {
  if (pattern.empty() || pattern == "/" || (pattern.ends_with('/') && !path.ends_with('/'))) return false;
  if (path.ends_with('/')) path.remove_suffix(1);
  return segments_match(segments_of(pattern), text::split(path, '/'));
}

bool glob_matches(std::string_view pattern, std::string_view path) {
  pattern = text::trim(pattern);
  if (pattern.starts_with("./")) pattern.remove_prefix(1);
  if (pattern.empty() || pattern == "/") return false;
  auto segments = segments_of(pattern);
  if (pattern.ends_with('/')) segments.emplace_back("*");
  segments.emplace_back("**");
  return segments_match(segments, text::split(path, '/'));
}

bool any_glob_matches(std::span<const std::string> patterns, std::string_view path) {
  return std::any_of(patterns.begin(), patterns.end(),
                     [&](const auto& pattern) { return glob_matches(pattern, path); });
}

}  // namespace cs
