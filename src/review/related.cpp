#include "review/related.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/text.hpp"
#include "review/paths.hpp"
#include "review/quoting.hpp"
#include "review/symbols.hpp"

namespace cs::review {
namespace {

// A name defined more often than this, such as `run`, says nothing about which one is meant.
constexpr int most_definitions = 3;
constexpr std::size_t most_uses = 5;
constexpr std::size_t definition_lines = 20;
constexpr std::size_t lines_around_use = 2;

std::uint16_t shape_of(std::string_view word) {
  return static_cast<std::uint16_t>(((word.size() * 37 + word.front()) * 37 + word[word.size() / 2]) * 37 +
                                    word.back());
}

}  // namespace

RelatedCode::RelatedCode(const std::vector<FileDiff>& files) : files_(files) {
  for (const FileDiff& file : files) {
    if (file.carried) continue;
    for (const std::string& name : file.changed_names) names_[name].changed = true;
    for (const std::string& name : file.called_names) names_.try_emplace(name);
  }
  for (const auto& entry : names_) shapes_.set(shape_of(entry.first));
}

std::vector<std::size_t> RelatedCode::worth_scanning(const std::vector<std::string_view>& paths) const {
  std::set<std::string_view> families;
  std::map<std::string_view, int> steps_up;  // from the nearest changed file to this folder
  for (const FileDiff& file : files_) {
    const std::string_view family = language_family(file.change.path());
    if (file.carried || family.empty()) continue;
    families.insert(family);
    std::string_view folder = folder_of(file.change.path());
    for (int steps = 0;; ++steps, folder = folder_of(folder.substr(0, folder.size() - 1))) {
      int& known = steps_up.try_emplace(folder, steps).first->second;
      known = std::min(known, steps);
      if (folder.empty()) break;
    }
  }

  std::vector<std::pair<int, std::size_t>> by_distance;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    if (!families.contains(language_family(paths[i]))) continue;
    std::string_view folder = folder_of(paths[i]);
    int steps_down = 0;
    for (; !steps_up.contains(folder); ++steps_down) folder = folder_of(folder.substr(0, folder.size() - 1));
    by_distance.emplace_back(steps_up.at(folder) + steps_down, i);
  }
  std::sort(by_distance.begin(), by_distance.end());
  std::vector<std::size_t> order;
  order.reserve(by_distance.size());
  for (const auto& entry : by_distance) order.push_back(entry.second);
  return order;
}

void RelatedCode::scan(const std::string& path, std::string_view content) {
  const FileDiff* changed = find_file(files_, path);
  const auto lines = text::lines(content);
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const int line = static_cast<int>(i) + 1;
    std::optional<std::string_view> defined;
    for (std::string_view rest = lines[i].substr(0, 400); !rest.empty();) {
      const std::string_view word = take_identifier(rest);
      if (word.empty() || !shapes_[shape_of(word)]) continue;
      const auto found = names_.find(word);
      if (found == names_.end() || found->second.times_defined > most_definitions) continue;
      Sightings& seen = found->second;
      if (!defined) defined = defined_name(lines[i]);
      if (defined->data() == word.data()) {
        ++seen.times_defined;
        seen.definitions.push_back({path, line, numbered(lines, i, definition_end(lines, i, i + definition_lines))});
        continue;
      }
      if (!seen.changed || seen.uses.size() == most_uses) continue;
      // A use inside the diff is read there, and would crowd out the ones that were forgotten.
      if (changed != nullptr && !changed->carried && changed->hunk_at(line) != nullptr) continue;
      if (std::count_if(seen.uses.begin(), seen.uses.end(), [&](const Excerpt& use) { return use.path == path; }) < 2) {
        seen.uses.push_back({path, line, numbered(lines, i - std::min(i, lines_around_use), i + lines_around_use + 1)});
      }
    }
  }
}

std::string RelatedCode::render(const Chunk& chunk, std::size_t max_bytes) const {
  std::multimap<std::string_view, LineRange> shown;
  std::vector<const FileDiff*> files;
  for (const Piece& piece : chunk) {
    const int above = piece.enclosure != nullptr ? piece.enclosure->lines_above : 0;
    shown.emplace(piece.file->change.path(), LineRange{piece.after.first - above, piece.after.count + above});
    if (files.empty() || files.back() != piece.file) files.push_back(piece.file);
  }

  std::string out;
  const auto add = [&](const std::string& name, std::string_view relation, const std::vector<Excerpt>& excerpts) {
    for (const Excerpt& excerpt : excerpts) {
      if (out.size() + excerpt.text.size() + excerpt.path.size() + name.size() + 24 > max_bytes) continue;
      const auto [first, last] = shown.equal_range(excerpt.path);
      if (std::any_of(first, last, [&](const auto& entry) { return entry.second.holds(excerpt.line); })) continue;
      shown.emplace(excerpt.path, LineRange{excerpt.line, static_cast<int>(lines_around_use) + 1});
      out += fmt::format("## {} {} {}\n{}", name, relation, visible(excerpt.path), excerpt.text);
    }
  };
  for (const bool changed : {true, false}) {
    for (const FileDiff* file : files) {
      for (const std::string& name : changed ? file->changed_names : file->called_names) {
        const Sightings& seen = names_.at(name);
        if (seen.times_defined > most_definitions) continue;
        if (changed) add(name, "is used in", seen.uses);
        add(name, "is defined in", seen.definitions);
      }
    }
  }
  return out;
}

}  // namespace cs::review
