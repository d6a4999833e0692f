// Shows screenshots on a pull request. This part holds the write token, and runs no page.
#pragma once

#include <optional>
#include <string>

#include "core/visual.hpp"
#include "steps/session.hpp"
#include "sys/files.hpp"

namespace cs::steps {

// Screenshots are due after a rework whose CI has not failed, and on a writer's /visual; once for each.
std::optional<std::string> why_no_screenshots_due(Session& session, const Pull& pull);

struct PostedScreenshots {
  visual::Capture capture;
  std::string url;  // of the comment; empty in a dry run
};
// Nothing where the folder shows another commit than the head.
std::optional<PostedScreenshots> post_screenshots(Session& session, const Pull& pull, const VisualSettings& settings,
                                                  const sys::Path& folder);

}  // namespace cs::steps
