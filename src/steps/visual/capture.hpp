// Takes the screenshots into a folder, and compares them. This runs a pull request's code and pages, so in Actions it
// belongs in a job with no write token, and whoever reads the folder must not trust it.
#pragma once

#include <functional>
#include <optional>

#include "browser/site.hpp"
#include "core/visual.hpp"
#include "steps/session.hpp"

namespace cs::steps {

// Each site is opened only when its turn comes. Whatever goes wrong becomes a `problem`.
struct SitePair {
  Sha after_commit;
  std::function<browser::Site()> before;
  std::function<browser::Site()> after;
};
visual::Capture capture_sites(const SitePair& sites, const VisualSettings& settings, const sys::Path& folder);

SitePair sites_of_pull(Session& session, const Pull& pull, const VisualSettings& settings);

// What capture_sites left, taken as data: the routes are those of `settings`.
visual::Capture read_capture(const sys::Path& folder, const VisualSettings& settings);

// Sets each shot's `change`, and gives the three pictures of each that changed, encoded afresh.
std::vector<git::FileEdit> compare_capture(visual::Capture& capture, const sys::Path& folder);

}  // namespace cs::steps
