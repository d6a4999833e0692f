#include "sys/git/ignore_rules.hpp"

#include <algorithm>

#include "core/glob.hpp"
#include "core/text.hpp"
#include "sys/env.hpp"
#include "sys/git/handle.hpp"

namespace cs::git {
namespace {

constexpr std::size_t largest_ignore_file = 1 << 20;

sys::Path users_ignore_file(const Repository& repository) {
  Handle<git_config, git_config_free> config;
  check(git_repository_config_snapshot(config.out(), repository.raw()), "read git's settings");
  git_buf path = GIT_BUF_INIT;
  const std::unique_ptr<git_buf, void (*)(git_buf*)> owner(&path, git_buf_dispose);
  if (git_config_get_path(&path, config, "core.excludesFile") == 0) return std::string_view(path.ptr, path.size);
  return sys::Path(sys::env("XDG_CONFIG_HOME").value_or(sys::env("HOME").value_or("") + "/.config")) / "git/ignore";
}

}  // namespace

IgnoreRules::IgnoreRules(const Repository& repository) {
  read(users_ignore_file(repository), "");
  read(repository.common_dir() / "info/exclude", "");
}

void IgnoreRules::enter(const sys::Path& top, const std::string& folder) {
  const sys::Path file = top / folder / ".gitignore";
  if (!std::filesystem::is_symlink(file)) read(file, folder);
}

void IgnoreRules::leave(const std::string& folder) {
  while (!rules_.empty() && rules_.back().folder == folder) rules_.pop_back();
}

void IgnoreRules::read(const sys::Path& file, const std::string& folder) {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(file, absent)) return;
  if (std::filesystem::file_size(file) > largest_ignore_file) {
    fail(ErrorKind::conflict, "{} is larger than the limit of 1 MiB. Shorten it.", file.string());
  }
  const std::string content = sys::read_file(file);
  for (std::string_view line : text::lines(text::without_bom(content))) {
    while (line.ends_with(' ') && !line.ends_with("\\ ")) line.remove_suffix(1);
    if (line.empty() || line.starts_with('#')) continue;
    const bool negated = line.starts_with('!');
    rules_.push_back({folder, std::string(line.substr(negated ? 1 : 0)), negated});
  }
}

bool IgnoreRules::ignores(std::string_view path) const {
  const auto last = std::find_if(rules_.rbegin(), rules_.rend(), [&](const Rule& rule) {
    return glob_names(rule.pattern, path.substr(rule.folder.size()));
  });
  return last != rules_.rend() && !last->negated;
}

}  // namespace cs::git
