#include "steps/tickets/place.hpp"

#include <limits>

#include "core/text.hpp"
#include "sys/git/worktree.hpp"

namespace cs::steps::runner {
namespace {

constexpr std::string_view worktrees_folder = ".maestro-wt";

sys::Path checkout_top(const sys::Path& start) {
  for (sys::Path folder = start; folder.has_relative_path(); folder = folder.parent_path()) {
    if (std::filesystem::exists(folder / ".git")) return folder;
  }
  return start;
}

sys::Path nearest_board() {
  sys::Path start = std::filesystem::current_path();
  sys::Path top = checkout_top(start);
  if (top.parent_path().filename() == worktrees_folder) {
    const sys::Path primary = git::primary_checkout(git::Repository::open(top));
    start = start == top ? primary : primary / start.lexically_relative(top);
    top = primary;
  }
  for (sys::Path folder = start;; folder = folder.parent_path()) {
    for (const char* data : {"board/data.json", "maestro/board/data.json"}) {
      if (std::filesystem::exists(folder / data)) return folder / data;
    }
    if (folder == top) return top / "board/data.json";
  }
}

}  // namespace

board::Location locate_board(const std::optional<std::string>& board, const std::optional<std::string>& config) {
  sys::Path data = board ? std::filesystem::absolute(*board).lexically_normal() : nearest_board();
  if (std::filesystem::is_directory(data) || (!std::filesystem::exists(data) && !data.has_extension()))
    data /= "data.json";
  if (!config) return {data, data.parent_path().parent_path() / "config.json"};
  if (!std::filesystem::exists(*config)) fail(ErrorKind::invalid, "--config names {}, which does not exist.", *config);
  return {data, std::filesystem::absolute(*config)};
}

Checkout Checkout::here() {
  const sys::Path folder = git::primary_checkout(git::Repository::open(std::filesystem::current_path()));
  return {folder, git::Repository::open(folder)};
}

sys::Path Checkout::worktree_of(const std::string& id) const {
  // Repositories side by side share the folder, and each has a T-001.
  const sys::Path shared = folder.parent_path() / worktrees_folder;
  const sys::Path own = shared / fmt::format("{}.{}", plain_id(id), tickets::path_segment(folder.filename().string()));
  const sys::Path usual = shared / plain_id(id);
  return std::filesystem::exists(own) || git::Worktree::is_of_another(repository, usual) ? own : usual;
}

std::optional<int> issue_number(const std::string& id) {
  const std::string_view typed = text::trim(id);
  if (!typed.starts_with('#')) return std::nullopt;
  const auto number = text::to_integer(typed.substr(1));
  if (!number || *number <= 0 || *number > std::numeric_limits<int>::max()) {
    fail(ErrorKind::invalid, "{} is not an issue's number. Write it as '#42'.", id);
  }
  return static_cast<int>(*number);
}

std::string plain_id(const std::string& id) {
  const auto issue = issue_number(id);
  return issue ? fmt::format("issue-{}", *issue) : tickets::path_segment(id);
}

}  // namespace cs::steps::runner
