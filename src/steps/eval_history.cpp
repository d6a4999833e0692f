#include <algorithm>
#include <queue>
#include <set>

#include "core/text.hpp"
#include "review/bug_fixes.hpp"
#include "steps/eval.hpp"
#include "sys/git/diff.hpp"

namespace cs::steps {
namespace {

constexpr std::size_t history_depth = 20'000;
constexpr std::size_t fix_max_files = 10;
constexpr std::size_t fix_max_sources = 2;
constexpr std::size_t fix_max_lines = 20;
constexpr std::size_t fix_max_file_bytes = 1 << 20;

// Adds the runs of changed lines, as the file had them before the fix, and gives how many lines changed.
std::size_t add_fixed_places(const std::string& path, const Hunk& hunk, std::vector<DefectPlace>& places) {
  std::size_t changed = 0;
  int line = hunk.after.first;
  bool in_run = false;
  for (const auto text : text::lines(hunk.text)) {
    const bool added = text.starts_with('+');
    const bool differs = added || text.starts_with('-');
    if (differs && !in_run) places.push_back({path, line, line});
    if (added) places.back().end_line = line;
    if (added || text.starts_with(' ')) ++line;
    changed += differs ? 1 : 0;
    in_run = differs || text.starts_with('\\');
  }
  return changed;
}

// The head is the fix's parent: the real tree that had the bug, without the test that came with the fix.
std::optional<EvalCase> reversed_fix(const git::Repository& repository, const Sha& fix, const git::CommitInfo& info) {
  const auto subject = text::one_line(text::first_line(info.message));
  if (info.parents.size() != 1 || !review::announces_bug_fix(subject)) return std::nullopt;
  const auto changes = git::changed_files(repository, fix, info.parents.front(), fix_max_files);
  if (!changes) return std::nullopt;

  EvalCase item{.name = short_sha(fix), .base = fix.str(), .head = info.parents.front().str()};
  KnownDefect defect{.text = subject};
  std::vector<std::string> sources;
  std::size_t lines = 0;
  for (const auto& change : *changes) {
    if (!review::is_product_source(change.path())) {
      item.hide.push_back(change.path());
      if (change.before.exists() && change.before.path != change.path()) item.hide.push_back(change.before.path);
      continue;
    }
    if (change.before.path != change.after.path || change.before.is_submodule() || change.after.is_submodule() ||
        std::max(repository.blob_size(change.before.blob), repository.blob_size(change.after.blob)) >
            fix_max_file_bytes) {
      return std::nullopt;
    }
    sources.push_back(change.path());
    const auto fixed = repository.read_blob(change.before.blob);
    for (const auto& hunk : git::diff_text(fixed, repository.read_blob(change.after.blob))) {
      lines += add_fixed_places(change.path(), hunk, defect.places);
    }
  }
  if (lines == 0 || lines > fix_max_lines || sources.size() > fix_max_sources) return std::nullopt;
  item.title = "Update " + text::join(sources, " and ");
  item.defects.push_back(std::move(defect));
  return item;
}

}  // namespace

std::vector<EvalCase> cases_from_history(const git::Repository& repository, const Sha& tip, std::size_t limit) {
  std::vector<EvalCase> cases;
  std::priority_queue<std::pair<Time, Sha>> newest;
  std::set<Sha> seen = {tip};
  newest.emplace(Time(), tip);
  while (!newest.empty() && cases.size() < limit && seen.size() <= history_depth) {
    const auto commit = newest.top().second;
    newest.pop();
    const auto info = repository.commit_info(commit);
    if (auto item = reversed_fix(repository, commit, info)) cases.push_back(std::move(*item));
    for (const auto& parent : info.parents) {
      if (seen.insert(parent).second) newest.emplace(repository.commit_info(parent).time, parent);
    }
  }
  return cases;
}

}  // namespace cs::steps
