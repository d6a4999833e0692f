#include "steps/visual/post.hpp"

#include <algorithm>

#include "core/hash.hpp"
#include "core/text.hpp"
#include "github/comments.hpp"
#include "report/visual_comment.hpp"
#include "steps/visual/capture.hpp"
#include "store/branch.hpp"
#include "store/state_store.hpp"
#include "sys/console.hpp"

namespace cs::steps {
namespace {

constexpr auto screenshots_branch = "countersign/screenshots";
constexpr auto screenshots_index = "index.txt";  // the pull requests' folders, newest first
constexpr auto screenshots_comment = "visual";
constexpr std::size_t pictured_pulls = 20;
constexpr std::size_t older_pictures_bytes = 30 << 20;

// Ends the comment, and says which head and which request it answers.
std::string screenshots_stamp(const Pull& pull) {
  const auto* request = last_command(pull, CommandKind::visual);
  return fmt::format("<!-- for {} {} -->", pull.head, short_hash(request != nullptr ? request->id : ""));
}

// Each commit has no parent, so that pruned pictures leave the repository's clones too.
Sha screenshots_commit(store::Branch& branch, const std::string& newest, std::vector<git::FileEdit> files) {
  const auto& objects = branch.objects();
  const auto& tip = branch.tip();
  const auto entries = tip ? objects.entries(*tip) : std::vector<git::Entry>();
  const auto index = branch.read_file(screenshots_index).value_or("");
  std::vector<std::string> kept = {newest};
  std::size_t bytes = 0;
  for (const auto folder : text::lines(index)) {
    if (folder.empty() || folder == newest) continue;
    if (kept.size() == pictured_pulls || bytes > older_pictures_bytes) break;
    kept.emplace_back(folder);
    for (const auto& entry : entries) {
      if (!entry.path.starts_with(kept.back() + "/")) continue;
      bytes += objects.blob_size(entry.blob);
      files.push_back({entry.path, objects.read_blob(entry.blob)});
    }
  }
  files.push_back({screenshots_index, text::join(kept, "\n") + "\n"});
  return objects.commit(std::nullopt, files, fmt::format("Show the screenshots of {}\n\n[skip ci]\n", newest));
}

// Gives the URL of their folder, which is named by their content so that no cache shows an older picture.
std::string upload_pictures(Session& session, const Subject& pull, std::vector<git::FileEdit> pictures) {
  std::string hashes;
  for (const auto& picture : pictures) hashes += short_hash(picture.content.value_or(""));
  const auto own = fmt::format("pr-{}", pull.number);
  const auto folder = fmt::format("{}/{}", own, short_hash(hashes));
  for (auto& picture : pictures) picture.path = folder + "/" + picture.path;
  if (!pictures.empty() && !session.dry_run()) {
    store::Branch branch(screenshots_branch, session.remote(pull.repo));
    branch.advance([&]() -> std::optional<Sha> {
      if (branch.read_file(pictures.back().path)) return std::nullopt;
      return screenshots_commit(branch, own, pictures);
    });
  }
  return fmt::format("{}/{}/blob/{}/{}", github::find_urls().server, pull.repo, screenshots_branch, folder);
}

}  // namespace

std::optional<std::string> why_no_screenshots_due(Session& session, const Pull& pull) {
  if (pull.state != PullState::open) return "It is closed.";
  const auto* request = last_command(pull, CommandKind::visual);
  if (pull.fork && request == nullptr) return fmt::format("On a fork, a writer comments /visual {}", pull.head);
  const auto comment = github::find_comment(session.github(), pull.subject, screenshots_comment);
  if (comment && comment->body.ends_with(screenshots_stamp(pull))) return "Its screenshots are up to date.";
  if (request != nullptr) return std::nullopt;

  const auto state = session.store().read();
  const auto& record = record_of(state, pull.subject);
  const bool reworked = record.rework_rounds > 0 && record.published && record.published->head == pull.head;
  if (!reworked) return "Its head is no rework, and no writer has commented /visual.";
  return ci_of(pull) == Ci::failed ? std::optional("The rework failed CI.") : std::nullopt;
}

std::optional<PostedScreenshots> post_screenshots(Session& session, const Pull& pull, const VisualSettings& settings,
                                                  const sys::Path& folder) {
  PostedScreenshots posted;
  try {
    posted.capture = read_capture(folder, settings);
  } catch (const Error& error) {
    if (!session.run()) throw;
    sys::progress("{}", error.what());
    posted.capture = {.after = pull.head, .problem = "The job that takes them left no result; its log says why."};
  }
  if (posted.capture.after != pull.head) return std::nullopt;
  const auto images = upload_pictures(session, pull.subject, compare_capture(posted.capture, folder));
  const auto body = report::visual_comment(posted.capture, images) + "\n" + screenshots_stamp(pull);
  if (!session.dry_run())
    posted.url = github::put_comment(session.github(), pull.subject, screenshots_comment, body).url;
  return posted;
}

}  // namespace cs::steps
