#include "steps/setup/doctor.hpp"

#include <algorithm>

#include "cli/command.hpp"
#include "core/text.hpp"
#include "sys/console.hpp"

namespace cs::cli {
namespace {

std::string_view tier_in_words(steps::InstallTier tier) {
  constexpr auto words = std::to_array<std::string_view>(
      {"unknown, until a token works.",
       "review and merge, with GITHUB_TOKEN alone.\n"
       "Merges by GITHUB_TOKEN start no workflow, so a deploy on push will not run, and agents do not write.\n"
       "The secret COUNTERSIGN_TOKEN, or an App, changes both.",
       "unattended writing. Agents implement issues and rework pull requests.\n"
       "Merges start your deploy workflows, which merges by GITHUB_TOKEN would not.",
       "product repository. Its hub reviews, writes and merges."});
  return words.at(static_cast<std::size_t>(tier));
}

Exit run_doctor(const Arguments& arguments) {
  using sys::Style;
  constexpr std::array styles{Style::green, Style::green, Style::dim, Style::yellow, Style::red};
  steps::Session session(arguments.repo(), arguments.dry_run());
  const auto checkup = steps::doctor(session, arguments.has("fix"));

  std::string out;
  auto checks = json::array();
  for (const auto& found : checkup.diagnoses) {
    const auto mark =
        sys::styled(styles.at(static_cast<std::size_t>(found.health)), fmt::format("{:8}", name_of(found.health)));
    out += fmt::format("{} {:13} {}\n", mark, found.check, text::one_line(found.detail));
    if (!found.fix.empty()) out += fmt::format("{:23}{} {}\n", "", sys::styled(Style::bold, "Fix:"), found.fix);
    checks.push(
        json::object({{"check", found.check}, {"status", found.health}, {"detail", found.detail}, {"fix", found.fix}}));
  }
  const auto count = [&](steps::Health health) {
    return std::ranges::count(checkup.diagnoses, health, &steps::Diagnosis::health);
  };
  const auto failures = count(steps::Health::failed);
  out += fmt::format("\nTier: {}\n\n{}, {}.\n", tier_in_words(checkup.tier), text::count(failures, "failure"),
                     text::count(count(steps::Health::warning), "warning"));
  arguments.print(out, json::object({{"ok", failures == 0}, {"tier", checkup.tier}, {"checks", std::move(checks)}}));
  return failures == 0 ? Exit::done : Exit::no;
}

}  // namespace

void add_doctor(CommandTable& table) {
  table.push_back(
      {.name = "doctor",
       .summary = "Check tokens, keys, settings, workflows and state, and say how to fix each problem",
       .options = {{"fix", "", "Create missing labels, and rewrite workflows that you have not edited"}, repo_option()},
       .writes = true,
       .example = "GITHUB_TOKEN=$(gh auth token) countersign doctor --fix",
       .run = run_doctor});
}

}  // namespace cs::cli
