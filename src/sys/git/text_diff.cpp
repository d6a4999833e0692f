#include "sys/git/text_diff.hpp"

#include "sys/git/handle.hpp"

namespace cs::git {

std::string unified_diff(const std::string& path, std::string_view before, std::string_view after) {
  start();
  Handle<git_patch, git_patch_free> patch;
  check(git_patch_from_buffers(patch.out(), before.data(), before.size(), path.c_str(), after.data(), after.size(),
                               path.c_str(), nullptr),
        "compare two texts");
  git_buf buffer = GIT_BUF_INIT;
  const std::unique_ptr<git_buf, void (*)(git_buf*)> owner(&buffer, git_buf_dispose);
  check(git_patch_to_buf(&buffer, patch), "print a diff");
  const std::string_view printed(buffer.ptr, buffer.size);
  const auto header_end = printed.find("\n--- ");
  return std::string(header_end == std::string_view::npos ? printed : printed.substr(header_end + 1));
}

}  // namespace cs::git
