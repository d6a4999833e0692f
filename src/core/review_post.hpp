// A review as Markdown, ready for GitHub.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace cs {

// GitHub counts characters, so counting bytes is on the safe side.
inline constexpr std::size_t max_body_bytes = 65'536;

struct InlineComment {
  std::string finding;  // its id
  std::string path;
  int line = 0;
  int end_line = 0;
  std::string body;
};

struct ReviewPost {
  std::string body;
  std::vector<InlineComment> comments;
};

struct PostLimits {
  std::size_t body_bytes = max_body_bytes;
  std::size_t inline_comments = 30;
};

}  // namespace cs
