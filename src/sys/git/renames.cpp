#include "sys/git/renames.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <string_view>
#include <utility>

#include "core/text.hpp"

namespace cs::git {
namespace {

// Past these, only identical files are paired; the rest are read as a deletion and an addition.
constexpr std::size_t most_rename_pairs = 250'000;
constexpr std::size_t largest_renamed_file = 1 << 20;
constexpr std::size_t most_rename_bytes = 32 << 20;

// A file's lines, cut at 64 bytes, as sorted pairs of hash and length.
struct SpanSet {
  std::size_t change = 0;
  std::size_t size = 0;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> spans;
};

SpanSet span_set(std::size_t change, std::string_view content) {
  SpanSet set{change, content.size()};
  std::map<std::uint32_t, std::uint32_t> lengths;
  while (!content.empty()) {
    const std::size_t end = std::min(content.substr(0, 64).find('\n'), std::size_t{63});
    std::string_view span = content.substr(0, end + 1);
    content.remove_prefix(span.size());
    const auto length = static_cast<std::uint32_t>(span.size());
    while (span.ends_with('\n') || span.ends_with('\r')) span.remove_suffix(1);
    lengths[static_cast<std::uint32_t>(std::hash<std::string_view>()(span))] += length;
  }
  set.spans.assign(lengths.begin(), lengths.end());
  return set;
}

double shared_fraction(const SpanSet& a, const SpanSet& b) {
  const std::size_t larger = std::max(a.size, b.size);
  if (larger == 0 || std::min(a.size, b.size) * 2 < larger) return 0;
  std::size_t shared = 0;
  auto other = b.spans.begin();
  for (const auto& span : a.spans) {
    while (other != b.spans.end() && other->first < span.first) ++other;
    if (other != b.spans.end() && other->first == span.first) shared += std::min(span.second, other->second);
  }
  return static_cast<double>(shared) / static_cast<double>(larger);
}

bool is_lone_deletion(const FileChange& change) { return change.before.exists() && !change.after.exists(); }
bool is_lone_addition(const FileChange& change) { return change.after.exists() && !change.before.exists(); }

void join_rename(FileChange& deleted, FileChange& added) { added.before = std::exchange(deleted.before, {}); }

void pair_identical_files(std::vector<FileChange>& changes) {
  // Files of the same name go first, so that a moved folder of equal files keeps its pairs.
  for (const bool by_name : {true, false}) {
    const auto key = [&](const FileVersion& file) {
      return fmt::format("{} {} {}", file.blob, file.is_link(), by_name ? text::split(file.path, '/').back() : "");
    };
    std::multimap<std::string, FileChange*> deleted;
    for (FileChange& change : changes) {
      if (is_lone_deletion(change)) deleted.emplace(key(change.before), &change);
    }
    for (FileChange& change : changes) {
      if (deleted.empty() || !is_lone_addition(change)) continue;
      const std::string wanted = key(change.after);
      const auto source = deleted.lower_bound(wanted);
      if (source == deleted.end() || source->first != wanted) continue;
      join_rename(*source->second, change);
      deleted.erase(source);
    }
  }
}

void pair_similar_files(const Repository& repository, std::vector<FileChange>& changes) {
  const auto pairs = std::count_if(changes.begin(), changes.end(), is_lone_deletion) *
                     std::count_if(changes.begin(), changes.end(), is_lone_addition);
  if (pairs == 0 || static_cast<std::size_t>(pairs) > most_rename_pairs) return;

  std::vector<SpanSet> deleted;
  std::vector<SpanSet> added;
  std::size_t bytes = 0;
  for (std::size_t i = 0; i < changes.size(); ++i) {
    const bool is_added = is_lone_addition(changes[i]);
    if (!is_added && !is_lone_deletion(changes[i])) continue;
    const FileVersion& file = is_added ? changes[i].after : changes[i].before;
    if (file.is_link() || file.is_submodule() || repository.blob_size(file.blob) > largest_renamed_file) continue;
    auto& side = is_added ? added : deleted;
    side.push_back(span_set(i, repository.read_blob(file.blob)));
    bytes += side.back().size;
    if (bytes > most_rename_bytes) return;
  }

  std::multimap<double, std::pair<std::size_t, std::size_t>, std::greater<>> best_first;
  for (const SpanSet& source : deleted) {
    for (const SpanSet& target : added) {
      const double shared = shared_fraction(source, target);
      if (shared >= 0.5) best_first.emplace(shared, std::pair(source.change, target.change));
    }
  }
  for (const auto& [shared, pair] : best_first) {
    FileChange& source = changes[pair.first];
    FileChange& target = changes[pair.second];
    if (is_lone_deletion(source) && is_lone_addition(target)) join_rename(source, target);
  }
}

}  // namespace

void pair_renames(const Repository& repository, std::vector<FileChange>& changes) {
  pair_identical_files(changes);
  pair_similar_files(repository, changes);
  std::erase_if(changes, [](const FileChange& change) { return change.path().empty(); });
}

}  // namespace cs::git
