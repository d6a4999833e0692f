#include "core/protected_paths.hpp"

#include <algorithm>
#include <array>

#include "core/glob.hpp"
#include "core/text.hpp"

namespace cs {
namespace {

constexpr auto always_protected = std::to_array<std::string_view>({"/.github/workflows",
                                                                   "/.github/actions",
                                                                   "/.github/countersign.toml",
                                                                   "/.github/copilot-instructions.md",
                                                                   "/.github/instructions",
                                                                   "/.gitattributes",
                                                                   "/.gitmodules",
                                                                   "codeowners",
                                                                   "agents.md",
                                                                   "agents.override.md",
                                                                   "claude.md",
                                                                   "claude.local.md",
                                                                   "gemini.md",
                                                                   ".agents",
                                                                   ".claude",
                                                                   ".codex",
                                                                   ".cursor",
                                                                   ".cursorrules",
                                                                   ".gemini",
                                                                   ".mcp.json"});

// Windows drops final dots and spaces, reads what follows a colon as a stream, and has short names.
bool names_git_folder(std::string_view segment) {
  const auto name = text::lower(segment.substr(0, segment.find(':')));
  const auto stem = name.substr(0, name.find_last_not_of(". ") + 1);
  return stem == ".git" || stem == "git~1";
}

}  // namespace

bool is_protected(std::string_view path, std::span<const std::string> also) {
  const auto lowered = text::lower(path);
  const auto matches = [&](std::string_view pattern) { return glob_matches(text::lower(pattern), lowered); };
  return lowered == ".github" || std::ranges::any_of(always_protected, matches) || std::ranges::any_of(also, matches);
}

bool is_safe_path(std::string_view path) {
  if (path.size() > 1024 || path.find('\0') != std::string_view::npos) return false;
  const auto slashed = text::replace_all(path, "\\", "/");
  return std::ranges::none_of(text::split(slashed, '/'), [](std::string_view segment) {
    return segment.empty() || segment == "." || segment == ".." || segment.size() > 255 || names_git_folder(segment);
  });
}

}  // namespace cs
