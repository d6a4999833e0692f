#include "steps/review/survey.hpp"

#include <algorithm>
#include <set>

#include "core/text.hpp"
#include "review/exclusions.hpp"
#include "sys/crypto.hpp"
#include "sys/git/diff.hpp"

namespace cs::steps {
namespace {

constexpr std::size_t largest_diff = 32 << 20;
constexpr std::size_t most_bytes_compared = 1024 << 20;
constexpr std::size_t largest_readable_file = 8 << 20;
constexpr std::ptrdiff_t most_readable_lines = 300'000;  // the diff algorithm takes about 100 bytes for each
constexpr std::size_t largest_lock_file = 32 << 20;
constexpr std::size_t most_separate_disputes = 5;

struct UnreadFile {
  const FileChange* change = nullptr;
  std::string reason;
};

std::size_t size_in_clone(const git::Repository& objects, const FileVersion& file) {
  try {
    return objects.blob_size(file.blob);
  } catch (const Error&) {
    if (objects.has(file.blob)) throw;
    fail(ErrorKind::conflict,
         "This clone lacks a version of {}. In a partial clone, git diff BASE...HEAD fetches what a review needs.",
         file.path);
  }
}

Finding dispute_over(std::span<const UnreadFile> files, std::string title, std::string_view advice) {
  std::string content = title;
  std::string list;
  for (std::size_t i = 0; i < files.size(); ++i) {
    const auto& [path, blob, mode] = files[i].change->after;
    content += fmt::format("\n{} {} {:o} {}", files[i].change->path().size(), files[i].change->path(), mode, blob);
    if (i < 20) list += fmt::format("{}: {}\n", text::clip(files[i].change->path(), 200), files[i].reason);
  }
  if (files.size() > 20) list += fmt::format("and {} more\n", files.size() - 20);
  return {.path = files.front().change->path(),
          .severity = Severity::blocker,
          .status = FindingStatus::disputed,
          .title = std::move(title),
          .body = fmt::format("{}\n{}", list, advice),
          .code = "sha256 " + sys::sha256_hex(content)};
}

class Surveyor {
 public:
  Surveyor(const ReviewSettings& settings, const ReviewRequest& request)
      : request_(request),
        objects_(request.objects),
        policy_(settings, objects_.read_file(request.trusted, ".gitattributes").value_or("")) {}

  ChangeSurvey run(std::vector<FileChange> changes) {
    survey_.changes = std::move(changes);
    survey_.files.reserve(survey_.changes.size());
    for (const FileChange& change : survey_.changes) {
      if (const auto reason = policy_.reason(change)) {
        exclude(change, *reason);
      } else {
        read(change);
      }
      if (diff_bytes_ > largest_diff || bytes_read_ > most_bytes_compared) {
        return {.refusal = fmt::format("The change is past the limit of {} MB of diff, or {} MB of changed files. "
                                       "Split it, or list generated files in review.exclude.",
                                       largest_diff >> 20, most_bytes_compared >> 20)};
      }
    }
    raise_disputes();
    return std::move(survey_);
  }

 private:
  void exclude(const FileChange& change, const std::string& reason) {
    if (review::is_lock_file(change.after.path) && !change.after.is_submodule()) {
      if (size_in_clone(objects_, change.after) > largest_lock_file) return give_up(change, "too large to check");
      count_as_read(change.before, largest_lock_file);
      count_as_read(change.after, largest_lock_file);
      check_hosts(change);
    }
    survey_.excluded.push_back({change.path(), reason});
    by_policy_.push_back({&change, reason});
  }

  void give_up(const FileChange& change, const std::string& reason) {
    survey_.excluded.push_back({change.path(), "unread: " + reason});
    unreadable_.push_back({&change, reason});
  }

  // A new name or kind can turn content that nobody read into a program, so all of it counts as new.
  bool was_unread(const FileChange& change) const {
    if (!change.before.exists() || !change.after.exists()) return false;
    const FileChange deletion{change.before, {}};
    return change.before.is_link() != change.after.is_link() || policy_.reason(deletion) ||
           (policy_.is_media(deletion) && !policy_.is_media(change));
  }

  void count_as_read(const FileVersion& file, std::size_t at_most) {
    if (file.exists() && !file.is_submodule()) bytes_read_ += std::min(size_in_clone(objects_, file), at_most);
  }

  void read(const FileChange& change) {
    const bool all_new = was_unread(change);
    if (change.before.blob == change.after.blob && !all_new) {
      return survey_.files.push_back({.change = change, .remark = "same content"});
    }
    const auto before = all_new ? std::nullopt : readable_content(objects_, change.before);
    const auto after = readable_content(objects_, change.after);
    bytes_read_ += (before ? before->text().size() : 0) + (after ? after->text().size() : 0);
    if (!before) count_as_read(change.before, largest_readable_file);
    if (!after) count_as_read(change.after, largest_readable_file);

    if ((!after || (!before && !change.after.exists())) && policy_.is_media(change)) return exclude(change, "media");
    if (!after) {
      const bool binary = size_in_clone(objects_, change.after) <= largest_readable_file &&
                          review::is_binary(objects_.read_blob(change.after.blob));
      return give_up(change, binary ? "not text"
                                    : fmt::format("larger than {} MB or {} lines", largest_readable_file >> 20,
                                                  most_readable_lines));
    }
    auto file = review::prepare_file(change, git::diff_text(before.value_or(git::Content()), *after), after->text());
    if (!file) {
      return give_up(change, fmt::format("a changed line is longer than {} KB", review::longest_changed_line >> 10));
    }
    if (!before) file->remark = "its old content is not shown";
    for (const Hunk& hunk : file->hunks) diff_bytes_ += hunk.text.size();
    survey_.files.push_back(std::move(*file));
  }

  // Those of every lock file before the change, so that a second package may use the same registry.
  const std::set<std::string>& hosts_in_use() {
    if (hosts_in_use_) return *hosts_in_use_;
    hosts_in_use_.emplace();
    for (const git::Entry& entry : objects_.entries(request_.merge_base)) {
      if (entry.mode == git::FileMode::submodule || !review::is_lock_file(entry.path)) continue;
      hosts_in_use_->merge(hosts_of(entry.path, entry.blob));
    }
    return *hosts_in_use_;
  }

  std::set<std::string> hosts_of(const std::string& path, const Sha& blob) const {
    if (!objects_.has(blob) || objects_.blob_size(blob) > largest_lock_file) return {};
    return review::download_hosts(path, objects_.read_blob(blob));
  }

  void check_hosts(const FileChange& change) {
    const bool existed = change.before.exists() && !change.before.is_submodule();
    const auto before = existed ? hosts_of(change.before.path, change.before.blob) : std::set<std::string>();
    std::vector<std::string> added;
    for (const std::string& host : hosts_of(change.after.path, change.after.blob)) {
      if (!before.contains(host) && !hosts_in_use().contains(host)) added.push_back(host);
    }
    if (added.empty()) return;
    const UnreadFile file{&change, text::clip(text::join(added, ", "), 1000)};
    survey_.disputes.push_back(
        dispute_over({&file, 1}, "A lock file points at a new host",
                     "No reviewer reads lock files. Dismiss this if you trust packages from there."));
  }

  void raise_disputes() {
    const std::size_t each = unreadable_.size() > most_separate_disputes ? unreadable_.size() : 1;
    for (std::size_t i = 0; i < unreadable_.size(); i += each) {
      survey_.disputes.push_back(dispute_over(
          std::span(unreadable_).subspan(i, each), fmt::format("No reviewer could read {}", text::count(each, "file")),
          "Check the change yourself and dismiss this, or list such files in review.exclude on the default branch."));
    }
    if (survey_.files.empty() && unreadable_.empty() && !by_policy_.empty()) {
      survey_.disputes.push_back(
          dispute_over(by_policy_, "Every changed file is excluded from review",
                       "No reviewer read any of this change. Check it yourself and dismiss this."));
    }
  }

  const ReviewRequest& request_;
  const git::Repository& objects_;
  review::ExclusionPolicy policy_;
  ChangeSurvey survey_;
  std::vector<UnreadFile> by_policy_;
  std::vector<UnreadFile> unreadable_;
  std::optional<std::set<std::string>> hosts_in_use_;
  std::size_t diff_bytes_ = 0;
  std::size_t bytes_read_ = 0;
};

}  // namespace

std::optional<git::Content> readable_content(const git::Repository& objects, const FileVersion& file) {
  if (!file.exists()) return git::Content();
  if (file.is_submodule()) return fmt::format("Subproject commit {}\n", file.blob);
  if (size_in_clone(objects, file) > largest_readable_file) return std::nullopt;
  git::Content content(objects, file.blob);
  const std::string_view bytes = content.text();
  const bool too_many_lines =
      std::ssize(bytes) > most_readable_lines && std::count(bytes.begin(), bytes.end(), '\n') > most_readable_lines;
  if (too_many_lines || review::is_binary(bytes)) return std::nullopt;
  return content;
}

std::optional<std::string> readable_text(const git::Repository& objects, const git::Entry& entry) {
  const auto content = readable_content(objects, {entry.path, entry.blob, static_cast<std::uint32_t>(entry.mode)});
  return content ? std::optional<std::string>(content->text()) : std::nullopt;
}

ChangeSurvey survey_change(const ReviewSettings& settings, const ReviewRequest& request) {
  auto changes = git::changed_files(request.objects, request.merge_base, request.head, most_changed_files);
  if (!changes) {
    return {.refusal = fmt::format("The change touches more than the limit of {} files, or nests folders too deeply. "
                                   "Split it.",
                                   most_changed_files)};
  }
  return Surveyor(settings, request).run(std::move(*changes));
}

}  // namespace cs::steps
