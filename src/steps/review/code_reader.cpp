#include "steps/review/code_reader.hpp"

#include <algorithm>

#include "core/embedded.hpp"
#include "core/glob.hpp"
#include "core/text.hpp"
#include "review/quoting.hpp"
#include "steps/review/survey.hpp"

namespace cs::steps {
namespace {

constexpr std::size_t most_bytes_scanned_for_context = 8 << 20;
constexpr std::size_t largest_scanned_file = 512 << 10;
constexpr std::size_t most_bytes_searched = 128 << 20;
constexpr std::size_t most_search_hits = 50;
constexpr std::size_t most_lines_read = 300;
constexpr std::size_t most_bytes_read = 16 << 10;

}  // namespace

std::optional<std::string> CodeReader::text_at(const Sha& commit, const std::string& path) const {
  if (path.empty() || path.starts_with('/') || text::contains(path, "//")) return std::nullopt;
  const auto entry = request_.objects.entry(commit, path);
  return entry && request_.objects.has(entry->blob) ? readable_text(request_.objects, *entry) : std::nullopt;
}

const std::vector<git::Entry>& CodeReader::head_entries() const {
  std::call_once(listed_, [&] {
    head_entries_ = request_.objects.entries(request_.head);
    std::erase_if(head_entries_, [](const git::Entry& entry) { return entry.mode == git::FileMode::submodule; });
  });
  return head_entries_;
}

std::string CodeReader::around(const Finding& finding, std::size_t margin) const {
  const std::string content = head_text(finding.path).value_or("");
  const auto first = static_cast<std::size_t>(std::max(finding.line, 1) - 1);
  const auto last = static_cast<std::size_t>(std::clamp(finding.end_line, finding.line, finding.line + 20));
  return review::numbered(text::lines(content), first - std::min(first, margin), last + margin);
}

void CodeReader::scan_for(review::RelatedCode& related) const {
  if (!related.wants_anything()) return;
  const auto& entries = head_entries();
  std::vector<std::string_view> paths;
  paths.reserve(entries.size());
  for (const git::Entry& entry : entries) paths.push_back(entry.path);
  std::size_t scanned = 0;
  for (const std::size_t index : related.worth_scanning(paths)) {
    if (!request_.objects.has(entries[index].blob)) continue;  // a partial clone
    const std::size_t size = request_.objects.blob_size(entries[index].blob);
    if (size > largest_scanned_file) continue;
    scanned += size;
    if (scanned > most_bytes_scanned_for_context) break;
    related.scan(entries[index].path, request_.objects.read_blob(entries[index].blob));
  }
}

std::string CodeReader::read_file(const json::View& arguments) const {
  std::string path = arguments["path"].str();
  if (path.starts_with("./")) path.erase(0, 2);
  const auto content =
      text_at(arguments["before_change"].boolean_or(false) ? request_.merge_base : request_.head, path);
  if (!content) return "There is no text file at that path. Paths start at the repository's root; search finds them.";

  const auto lines = text::lines(*content);
  auto next = static_cast<std::size_t>(std::max<std::int64_t>(arguments["start_line"].integer_or(1), 1) - 1);
  const std::size_t end = std::min(lines.size(), next + most_lines_read);
  std::string out;
  for (; next < end && out.size() < most_bytes_read; ++next) out += review::numbered(lines, next, next + 1);
  return out + (next < lines.size() ? fmt::format("The file goes on at line {}, to line {}.", next + 1, lines.size())
                                    : fmt::format("The file ends at line {}.", lines.size()));
}

std::string CodeReader::search(const json::View& arguments) const {
  const std::string query = arguments["query"].str();
  const std::string glob = arguments["glob"].str_or();
  if (query.empty() || text::contains(query, "\n")) arguments["query"].fail_expected("some text from one line");

  std::string out;
  std::size_t hits = 0;
  std::size_t searched = 0;
  for (const git::Entry& entry : head_entries()) {
    if ((!glob.empty() && !glob_matches(glob, entry.path)) || !request_.objects.has(entry.blob)) continue;
    const std::string content = readable_text(request_.objects, entry).value_or("");
    searched += content.size();
    std::string found;
    const auto lines = text::contains(content, query) ? text::lines(content) : std::vector<std::string_view>();
    for (std::size_t i = 0; i < lines.size() && hits < most_search_hits; ++i) {
      if (!text::contains(lines[i], query)) continue;
      found += review::numbered(lines, i, i + 1);
      ++hits;
    }
    if (found.empty() && text::contains(entry.path, query)) {
      found = "Its path matches.\n";
      ++hits;
    }
    if (!found.empty()) out += fmt::format("## {}\n{}", review::visible(entry.path), found);
    if (hits >= most_search_hits || searched > most_bytes_searched) {
      return out + "The search stopped here, and there may be more. Narrow it with a glob.";
    }
  }
  return out.empty() ? "Nothing matches." : out;
}

std::vector<agents::Tool> CodeReader::tools() const {
  return {{"read_file", "Reads up to 300 lines of a file, as it is after the change unless before_change is true.",
           std::string(embedded("review/prompts/read_file.json")),
           [this](const json::View& arguments) { return read_file(arguments); }},
          {"search", "Finds exact text (no regular expression) in the lines and paths of the files after the change.",
           std::string(embedded("review/prompts/search.json")),
           [this](const json::View& arguments) { return search(arguments); }}};
}

}  // namespace cs::steps
