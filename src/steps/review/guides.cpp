#include "steps/review/guides.hpp"

#include <set>

#include "core/text.hpp"
#include "review/paths.hpp"
#include "steps/review/survey.hpp"
#include "sys/crypto.hpp"
#include "sys/git/named_files.hpp"

namespace cs::steps {
namespace {

constexpr std::size_t longest_guide = 64 << 10;

}  // namespace

std::string guide_text(const git::Repository& objects, const Sha& trusted, const std::string& path) {
  auto entry = objects.entry(trusted, path);
  if (entry && entry->mode == git::FileMode::link) {  // CLAUDE.md often links to AGENTS.md or into docs
    const sys::Path target = sys::Path(path).parent_path() / objects.read_blob(entry->blob);
    entry = objects.entry(trusted, target.lexically_normal().relative_path().string());
  }
  if (!entry || entry->mode == git::FileMode::link || entry->mode == git::FileMode::submodule) return "";
  return text::clip(text::trim(text::without_bom(readable_text(objects, *entry).value_or(""))), longest_guide);
}

std::vector<review::Guide> read_guides(const ReviewSettings& settings, const ReviewRequest& request,
                                       const std::vector<FileChange>& changes) {
  std::set<std::string_view> folders = {""};
  for (const FileChange& change : changes) {
    std::string_view folder = review::folder_of(change.path());
    while (folders.insert(folder).second) folder = review::folder_of(folder.substr(0, folder.size() - 1));
  }
  std::vector<review::Guide> guides;
  for (const std::string& path : git::named_files(request.objects, request.trusted, folders, guide_names)) {
    const std::string folder(review::folder_of(path));
    std::string content = guide_text(request.objects, request.trusted, path);
    const bool repeats = !guides.empty() && guides.back().folder == folder && guides.back().text == content;
    if (!content.empty() && !repeats) guides.push_back({path, folder, {}, std::move(content)});
  }
  for (const PathInstructions& rule : settings.instructions) {
    guides.push_back({std::string(config_path), "", rule.paths, rule.text});
  }
  return guides;
}

std::string guides_digest(const std::vector<review::Guide>& guides) {
  if (guides.empty()) return "";
  std::string all;
  for (const review::Guide& guide : guides)
    all += fmt::format("{}\n{}\n{}", guide.source, guide.text.size(), guide.text);
  return sys::sha256_hex(all).substr(0, 32);
}

}  // namespace cs::steps
