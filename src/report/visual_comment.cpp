#include "report/visual_comment.hpp"

#include <algorithm>

#include "core/markdown.hpp"
#include "core/text.hpp"

namespace cs::report {
namespace {

std::string pixel_share(double share) { return share < 0.001 ? "under 0.1%" : fmt::format("{:.1f}%", 100 * share); }

std::string cut_short_note(const visual::Shot& shot) {
  return shot.cut_short ? fmt::format(" (the top {} pixels only)", visual::max_page_height) : "";
}

std::string changed_shot(const visual::Shot& shot, double share, const std::string& images) {
  // Through the blob page, which shows a private repository's images to those who may see it.
  const auto picture = [&](std::string_view side) {
    return fmt::format(R"(<img src="{}/{}?raw=true" alt="{}" width="{}">)", markdown::html(images), shot.picture(side),
                       side, shot.viewport.phone ? 195 : 400);
  };
  return fmt::format(
      "\n#### {} on {}: {} of the page changed{}\n\n| Before | After | Difference |\n|---|---|---|\n| {} | {} | {} |\n",
      markdown::code(shot.route), shot.viewport.name, pixel_share(share), cut_short_note(shot), picture("before"),
      picture("after"), picture("difference"));
}

// A route that is the same at both widths is named once.
std::string unchanged_routes(const std::vector<visual::Shot>& shots) {
  const auto same = [](const visual::Shot& shot) { return !shot.problem && !shot.change; };
  std::vector<std::string> names;
  for (const auto& shot : shots) {
    if (!same(shot)) continue;
    const auto alike = [&](const visual::Shot& other) {
      return other.route != shot.route || (same(other) && other.cut_short == shot.cut_short);
    };
    const auto width = std::ranges::all_of(shots, alike) ? "" : fmt::format(" on {}", shot.viewport.name);
    const auto name = markdown::code(shot.route) + width + cut_short_note(shot);
    if (names.empty() || names.back() != name) names.push_back(name);
  }
  return names.empty() ? "" : fmt::format("\nUnchanged: {}.\n", text::join(names, ", "));
}

}  // namespace

std::string visual_comment(const visual::Capture& capture, const std::string& images) {
  auto body = fmt::format("### Before and after {}\n", markdown::code(short_sha(capture.after)));
  if (capture.problem) {
    return body +
           fmt::format(
               "\nThere are no screenshots. {}\n\nThis does not hold up the merge. Comment `/visual` to try again.\n",
               markdown::escape(*capture.problem));
  }
  std::string problems;
  for (const auto& shot : capture.shots) {
    if (shot.change) body += changed_shot(shot, *shot.change, images);
    if (!shot.problem) continue;
    problems += fmt::format("- {} on {}: {}\n", markdown::code(shot.route), shot.viewport.name,
                            markdown::escape(*shot.problem));
  }
  return body + unchanged_routes(capture.shots) + (problems.empty() ? "" : "\nNot compared:\n\n" + problems);
}

std::string visual_text(const visual::Capture& capture) {
  if (capture.problem) return "There are no screenshots. " + *capture.problem;
  std::string lines;
  for (const auto& shot : capture.shots) {
    const auto outcome = shot.change
                             ? fmt::format("{} changed, see {}", pixel_share(*shot.change), shot.picture("difference"))
                             : shot.problem.value_or("unchanged");
    lines += fmt::format("{} on {}: {}{}\n", shot.route, shot.viewport.name, outcome, cut_short_note(shot));
  }
  return lines;
}

}  // namespace cs::report
