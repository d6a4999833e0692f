#include "review/locate.hpp"

#include <algorithm>
#include <cstdlib>
#include <set>

#include "core/text.hpp"

namespace cs::review {
namespace {

constexpr int most_lines_of_code = 20;

// A model sees Latin-1 as replacement characters, so only ASCII can be compared.
std::string squeezed(std::string_view line) {
  std::string out;
  for (const char c : line) {
    if (c > ' ' && c < 0x7f) out += c;
  }
  return out;
}

std::string_view without_margin(std::string_view line) {
  const std::size_t bar = line.find_first_not_of("0123456789");
  if (bar != 0 && bar != std::string_view::npos && line[bar] == '|') return line.substr(bar + 1);
  return line.substr(line.starts_with('+') || line.starts_with('-') ? 1 : 0);
}

struct SqueezedLine {
  std::string text;
  int number = 0;
};

std::vector<SqueezedLine> squeezed_lines(std::string_view content, bool has_margin) {
  std::vector<SqueezedLine> result;
  int number = 0;
  for (const std::string_view line : text::lines(content)) {
    ++number;
    std::string rest = squeezed(has_margin ? without_margin(line) : line);
    if (!rest.empty()) result.push_back({std::move(rest), number});
  }
  return result;
}

std::optional<LineRange> nearest_run(const std::vector<SqueezedLine>& lines, const std::vector<SqueezedLine>& quote,
                                     int near, bool whole_lines) {
  const auto matches = [&](const SqueezedLine& part, const SqueezedLine& line) {
    return whole_lines ? line.text == part.text : text::contains(line.text, part.text);
  };
  std::optional<LineRange> best;
  for (std::size_t i = 0; !quote.empty() && i + quote.size() <= lines.size(); ++i) {
    if (!std::equal(quote.begin(), quote.end(), lines.begin() + i, matches)) continue;
    const int first = lines[i].number;
    if (!best || std::abs(first - near) < std::abs(best->first - near)) {
      best = {first, lines[i + quote.size() - 1].number - first + 1};
    }
  }
  return best;
}

// The head's line that now stands where the quoted lines were removed.
std::optional<int> place_of_removal(const FileDiff& file, std::string_view quote) {
  for (const Hunk& hunk : file.hunks) {
    std::string removed;
    std::vector<int> places;
    int line = hunk.after.first;
    for (const std::string_view row : text::lines(hunk.text)) {
      if (row.starts_with('-') || row.starts_with(' ')) {
        removed.append(row.substr(1)) += '\n';
        places.push_back(std::min(line, hunk.after.end() - 1));
      }
      if (row.starts_with('+') || row.starts_with(' ')) ++line;
    }
    if (const auto found = find_quote(removed, quote, 1)) return places[found->first - 1];
  }
  return std::nullopt;
}

}  // namespace

std::optional<LineRange> find_quote(std::string_view content, std::string_view quote, int near) {
  const auto lines = squeezed_lines(content, false);
  for (const bool has_margin : {false, true}) {
    const auto wanted = squeezed_lines(quote, has_margin);
    const auto whole = nearest_run(lines, wanted, near, true);
    const auto part = nearest_run(lines, wanted, near, false);
    if (part) return whole && part->first != near ? whole : part;
  }
  return std::nullopt;
}

bool is_rewritten(std::string_view code, std::string_view content) {
  return !squeezed(code).empty() && !find_quote(content, code, 1);
}

bool locate(Finding& finding, std::string_view quote, std::string_view head, const FileDiff* file) {
  const auto lines = text::lines(head);
  const auto in_head = find_quote(head, quote, finding.line);
  const auto removed_at = !in_head && file != nullptr ? place_of_removal(*file, quote) : std::nullopt;
  LineRange place = in_head.value_or(LineRange{removed_at.value_or(finding.line), 1});
  if (place.first < 1 || place.first > static_cast<int>(lines.size())) place = {0, 1};

  finding.line = place.first;
  finding.end_line = place.end() - 1;
  finding.code.clear();
  std::string whole_lines;
  for (int line = place.first; line > 0 && line < place.end(); ++line) {
    whole_lines += lines[line - 1];
    if (line - place.first >= most_lines_of_code) continue;
    finding.code += (line == place.first ? "" : "\n") + text::clip(lines[line - 1], 400);
  }
  const Hunk* hunk = file != nullptr ? file->hunk_at(finding.line) : nullptr;
  finding.in_diff = hunk != nullptr && hunk->after.holds(finding.end_line);

  const auto same_length = [&](bool has_margin) {
    std::size_t length = 0;
    for (const SqueezedLine& line : squeezed_lines(quote, has_margin)) length += line.text.size();
    return length == squeezed(whole_lines).size();
  };
  if (!in_head || !(same_length(false) || same_length(true))) finding.suggestion.reset();
  return in_head || removed_at || squeezed(quote).empty();
}

std::optional<std::string> meant_path(std::string_view written, const Chunk& chunk) {
  const std::string wanted = "/" + squeezed(written);
  std::set<std::string> candidates;
  for (const Piece& piece : chunk) {
    const FileChange& change = piece.file->change;
    const std::string path = "/" + squeezed(change.path());
    const bool prefixed =
        wanted == "/a" + path || wanted == "/b" + path || wanted == "/." + path || wanted == "/" + path;
    if (prefixed || path.ends_with(wanted) || change.before.path == written) candidates.insert(change.path());
  }
  return candidates.size() == 1 ? std::optional(*candidates.begin()) : std::nullopt;
}

}  // namespace cs::review
