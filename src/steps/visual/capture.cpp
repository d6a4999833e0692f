#include "steps/visual/capture.hpp"

#include <algorithm>
#include <cctype>
#include <deque>

#include "browser/png.hpp"
#include "browser/screenshot.hpp"
#include "core/text.hpp"
#include "github/deployments.hpp"
#include "sys/clock.hpp"
#include "sys/console.hpp"
#include "sys/parallel.hpp"
#include "sys/secrets.hpp"

namespace cs::steps {
namespace {

constexpr auto capture_manifest = "capture.json";
constexpr std::size_t capture_problem_bytes = 600;
constexpr std::size_t most_browsers = 3;
constexpr std::size_t screenshot_bytes = 32 << 20;
constexpr std::size_t all_pictures_bytes = 50 << 20;

sys::Path whole_page_file(const sys::Path& folder, const visual::Shot& shot, std::string_view side) {
  return folder / "pages" / shot.picture(side);
}

// Two pictures of the same error or login page would pass for "unchanged".
std::optional<std::string> why_incomparable(const browser::Screenshot& before, const browser::Screenshot& after) {
  if (before.status >= 400 && after.status >= 400) {
    return fmt::format("Both sites answer with an error (HTTP {} and {}).", before.status, after.status);
  }
  if (before.address == after.address) return fmt::format("Both sites lead to the same page, {}.", after.address);
  return std::nullopt;
}

void shoot_both_sites(const SitePair& sites, const VisualSettings& settings, const sys::Path& folder,
                      std::vector<visual::Shot>& shots) {
  const auto program = browser::find_browser(settings.browser);
  // Most of a shot is the wait for a quiet page, so a longer list is shared between browsers.
  const auto lanes = std::clamp<std::size_t>(shots.size() / 2, 1, most_browsers);
  std::deque<browser::DevTools> browsers;
  std::vector<browser::Screenshot> earlier(shots.size());
  // The change first: its preview is the likelier to be missing.
  for (const std::string_view side : {"after", "before"}) {
    sys::progress("Waiting for the site {} the change", side);
    auto site = side == "after" ? sites.after() : sites.before();
    site.await(settings.routes, settings.wait);
    while (browsers.size() < lanes) browsers.emplace_back(program).call("Browser.getVersion");
    sys::parallel_for(lanes, lanes, [&](std::size_t lane) {
      for (std::size_t i = lane; i < shots.size(); i += lanes) {
        auto& shot = shots[i];
        if (shot.problem) continue;
        sys::progress("Capturing {} on {}", shot.route, shot.viewport.name);
        try {
          auto screenshot = browser::take_screenshot(browsers[lane], site.url() + shot.route, shot.viewport);
          sys::write_file(whole_page_file(folder, shot, side), std::exchange(screenshot.png, {}));
          shot.cut_short = shot.cut_short || screenshot.cut_short;
          if (side == "before") shot.problem = why_incomparable(screenshot, earlier[i]);
          earlier[i] = std::move(screenshot);
        } catch (const Error& error) {
          shot.problem = fmt::format("{} That was {} the change.", error.what(), side);
        }
      }
    });
  }
}

void write_manifest(const visual::Capture& capture, const sys::Path& folder) {
  auto shots = json::object();
  for (const auto& shot : capture.shots) {
    shots.set(shot.name,
              json::object({{"route", shot.route}, {"problem", shot.problem}, {"cut_short", shot.cut_short}}));
  }
  const auto manifest =
      json::object({{"head", capture.after}, {"problem", capture.problem}, {"shots", std::move(shots)}});
  sys::write_file(folder / capture_manifest, sys::redact(manifest.pretty()));
}

// As hosts spell a branch in a preview's name.
std::string branch_slug(std::string_view branch) {
  auto slug = text::lower(branch);
  std::ranges::replace_if(
      slug, [](unsigned char c) { return std::isalnum(c) == 0; }, '-');
  return slug;
}

browser::Site deployed_site(Session& session, const RepoName& repo, const std::vector<Sha>& commits,
                            const VisualSettings& settings, std::string_view side) {
  const auto deadline = browser::deadline_in(settings.wait);
  for (int attempt = 0;; ++attempt) {
    for (const auto& commit : commits) {
      if (auto url = github::deployment_url(session.github(), repo, commit, settings.environments))
        return browser::Site(*url);
    }
    if (std::chrono::steady_clock::now() >= deadline) {
      fail(ErrorKind::conflict, "No live deployment of {} showed within {}. Set visual.{}_url or visual.serve.",
           short_sha(commits.front()), format_duration(settings.wait), side);
    }
    sys::back_off(attempt);
  }
}

browser::Site site_of_pull(Session& session, const Pull& pull, const VisualSettings& settings, bool after) {
  const auto& repo = pull.subject.repo;
  const auto commit = after ? pull.head : session.merge_base(repo, pull.base, pull.head);
  if (auto url = after ? settings.after_url : settings.before_url; !url.empty()) {
    url = text::replace_all(url, "{pr}", std::to_string(pull.subject.number));
    url = text::replace_all(url, "{sha}", commit.str());
    return browser::Site(text::replace_all(url, "{branch}", branch_slug(after ? pull.head_ref : pull.base_ref)));
  }
  if (settings.serve.empty()) {
    const auto commits = after || commit == pull.base ? std::vector{commit} : std::vector{commit, pull.base};
    return deployed_site(session, repo, commits, settings, after ? "after" : "before");
  }
  if (pull.fork && after) fail(ErrorKind::conflict, "A fork's code is never run. Set visual.after_url to its preview.");
  git::fetch_commits(session.objects(repo), session.remote(repo), {commit}, git::History::tip_only);
  return {session.objects(repo), commit, settings.serve};
}

}  // namespace

visual::Capture capture_sites(const SitePair& sites, const VisualSettings& settings, const sys::Path& folder) {
  visual::Capture capture{.after = sites.after_commit, .shots = visual::shots_of(settings.routes)};
  try {
    shoot_both_sites(sites, settings, folder, capture.shots);
  } catch (const Error& error) {
    capture.problem = error.what();
    capture.shots.clear();
  }
  write_manifest(capture, folder);
  // An earlier run's picture would show a change that is gone.
  for (const auto& shot : visual::shots_of(settings.routes)) {
    for (const auto side : visual::sides) std::filesystem::remove(folder / shot.picture(side));
  }
  for (const auto& picture : compare_capture(capture, folder)) {
    sys::write_file(folder / picture.path, picture.content.value_or(""));
  }
  return capture;
}

SitePair sites_of_pull(Session& session, const Pull& pull, const VisualSettings& settings) {
  return {pull.head, [&session, pull, settings] { return site_of_pull(session, pull, settings, false); },
          [&session, pull, settings] { return site_of_pull(session, pull, settings, true); }};
}

visual::Capture read_capture(const sys::Path& folder, const VisualSettings& settings) {
  const json::Document manifest(sys::read_file(folder / capture_manifest, 1 << 20), capture_manifest,
                                ErrorKind::conflict);
  const auto problem_in = [](const json::View& view) {
    return view["problem"].present() ? std::optional(text::clip(view["problem"].text(), capture_problem_bytes))
                                     : std::nullopt;
  };
  visual::Capture capture{.after = manifest["head"].sha(), .problem = problem_in(manifest.root())};
  if (capture.problem) return capture;
  capture.shots = visual::shots_of(settings.routes);
  for (auto& shot : capture.shots) {
    const auto entry = manifest["shots"][shot.name];
    shot.problem = entry["route"].str_or() == shot.route ? problem_in(entry) : "The routes changed since the capture.";
    shot.cut_short = entry["cut_short"].boolean_or(false);
  }
  return capture;
}

std::vector<git::FileEdit> compare_capture(visual::Capture& capture, const sys::Path& folder) {
  std::vector<git::FileEdit> pictures;
  std::size_t bytes = 0;
  for (auto& shot : capture.shots) {
    if (shot.problem) continue;
    const auto page = [&](std::string_view side) {
      return browser::decode_png(sys::read_file(whole_page_file(folder, shot, side), screenshot_bytes));
    };
    try {
      const auto found = visual::difference(page("before"), page("after"));
      if (!found) continue;
      const std::array encoded{browser::encode_png(found->before), browser::encode_png(found->after),
                               browser::encode_png(found->highlighted)};
      const std::size_t size = encoded[0].size() + encoded[1].size() + encoded[2].size();
      if (bytes + size > all_pictures_bytes) {
        fail(ErrorKind::conflict, "It changed, but its pictures would pass the limit of {} MB. Compare fewer routes.",
             all_pictures_bytes >> 20);
      }
      bytes += size;
      shot.change = found->share;
      for (std::size_t i = 0; i < encoded.size(); ++i) pictures.push_back({shot.picture(visual::sides[i]), encoded[i]});
    } catch (const Error& error) {
      shot.problem = error.what();
    }
  }
  return pictures;
}

}  // namespace cs::steps
