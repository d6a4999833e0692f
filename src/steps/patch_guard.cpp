#include "steps/patch_guard.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/protected_paths.hpp"
#include "core/text.hpp"
#include "sys/secrets.hpp"

namespace cs::steps {
namespace {

using LinkTargets = std::map<std::string, std::string>;

// The links that the kernel would pass, and last where it ends up: a target that looks harmless can
// still leave the tree by way of another link. Nothing where it leaves, enters .git or loops.
std::optional<std::vector<std::string>> follow_link(const LinkTargets& links, const std::string& link) {
  std::vector<std::string> passed;
  std::vector<std::string> reached;
  std::vector<std::string_view> ahead;
  const auto go_through = [&](std::string_view path) {
    const auto segments = text::split(path, '/');
    ahead.insert(ahead.end(), segments.rbegin(), segments.rend());
  };
  go_through(link);
  while (!ahead.empty()) {
    const auto segment = ahead.back();
    ahead.pop_back();
    if (segment.empty() || segment == ".") continue;
    if (segment == "..") {
      if (reached.empty()) return std::nullopt;
      reached.pop_back();
      continue;
    }
    reached.emplace_back(segment);
    const auto path = text::join(reached, "/");
    if (!is_safe_path(path)) return std::nullopt;
    const auto next = links.find(path);
    if (next == links.end()) continue;
    passed.push_back(path);
    if (passed.size() > 40 || next->second.empty() || next->second.size() > 1024 || next->second[0] == '/')
      return std::nullopt;
    reached.pop_back();
    go_through(next->second);
  }
  passed.push_back(text::join(reached, "/"));
  return passed;
}

struct TreeShape {
  std::map<std::string, git::FileMode> files;
  LinkTargets links;
};

TreeShape shape_of(const git::Repository& objects, const Sha& commit) {
  TreeShape tree;
  for (const auto& entry : objects.entries(commit)) {
    tree.files[entry.path] = entry.mode;
    if (entry.mode == git::FileMode::link) tree.links[entry.path] = objects.read_blob(entry.blob);
  }
  return tree;
}

TreeShape shape_after(TreeShape tree, const std::vector<git::FileEdit>& edits) {
  for (const auto& edit : edits) {
    tree.files.erase(edit.path);
    tree.links.erase(edit.path);
    if (!edit.content) continue;
    tree.files[edit.path] = edit.mode;
    if (edit.mode == git::FileMode::link) tree.links[edit.path] = *edit.content;
  }
  return tree;
}

// Git would settle such a clash by dropping the other side, which may be protected.
bool clashes_with_folder(const TreeShape& tree, const std::string& path) {
  const auto below = tree.files.lower_bound(path + "/");
  if (below != tree.files.end() && below->first.starts_with(path + "/")) return true;
  for (auto slash = path.find('/'); slash != std::string::npos; slash = path.find('/', slash + 1)) {
    if (tree.files.contains(path.substr(0, slash))) return true;
  }
  return false;
}

// A CLAUDE.md is often a link to the file that holds the instructions.
std::vector<std::string> behind_protected_links(const TreeShape& tree, const std::vector<std::string>& protect) {
  std::vector<std::string> targets;
  for (const auto& [link, target] : tree.links) {
    if (!is_protected(link, protect)) continue;
    for (const auto& path : follow_link(tree.links, link).value_or(std::vector<std::string>()))
      targets.push_back(path + "/");
  }
  return targets;
}

}  // namespace

std::optional<std::string> patch_refusal(const git::Repository& objects, const Sha& base,
                                         const std::vector<git::FileEdit>& edits,
                                         const std::vector<std::string>& protect) {
  const auto before = shape_of(objects, base);
  const auto after = shape_after(before, edits);
  const auto linked = behind_protected_links(before, protect);
  const auto refusal = [](std::string_view path, std::string_view why) {
    return fmt::format("The change touches {}, which {}.", text::clip(text::one_line(sys::redact(path)), 200), why);
  };

  std::set<std::string_view> seen;
  for (const auto& edit : edits) {
    const auto& path = edit.path;
    const auto old = before.files.find(path);
    const auto holds_path = [&](const std::string& folder) { return (path + "/").starts_with(folder); };
    if (sys::contains_secret(path) || (edit.content && sys::contains_secret(*edit.content))) {
      return refusal(path, "would hold the value of a secret");
    }
    if (!is_safe_path(path)) return refusal(path, "is not a safe path inside the repository");
    if (is_protected(path, protect) || std::ranges::any_of(linked, holds_path)) {
      return refusal(path, "steers CI, countersign or an agent, so only a person may change it");
    }
    if (edit.mode == git::FileMode::submodule ||
        (old != before.files.end() && old->second == git::FileMode::submodule)) {
      return refusal(path, "is a submodule");
    }
    if (!seen.insert(path).second) return refusal(path, "it lists twice");
    if (!edit.content && old == before.files.end()) return refusal(path, "it deletes although there is no such file");
    if (edit.content && clashes_with_folder(after, path))
      return refusal(path, "would make one name a file and a folder");
  }
  for (const auto& [link, target] : after.links) {
    const bool left_before = !seen.contains(link) && !follow_link(before.links, link);
    if (!left_before && !follow_link(after.links, link)) return refusal(link, "would be a link that leaves the tree");
  }
  return std::nullopt;
}

}  // namespace cs::steps
