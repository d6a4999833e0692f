#include "steps/watch.hpp"

#include <algorithm>

#include "agents/reach.hpp"
#include "cli/command.hpp"
#include "cli/review_text.hpp"
#include "codec/review.hpp"
#include "core/text.hpp"
#include "core/watch.hpp"
#include "steps/session.hpp"
#include "sys/clock.hpp"
#include "sys/console.hpp"

namespace cs::cli {
namespace {

Seconds watch_seconds(const Arguments& arguments, const std::string& name, int least, Seconds fallback) {
  const auto given = arguments.text(name);
  if (!given) return fallback;
  std::string_view digits = text::trim(*given);
  if (digits.ends_with('s')) digits.remove_suffix(1);
  const auto seconds = text::to_integer(digits);
  if (!seconds || *seconds < least || *seconds > 86'400) {
    fail(ErrorKind::invalid, "--{} takes whole seconds from {} to 86400, but got \"{}\"", name, least, *given);
  }
  return Seconds(*seconds);
}

std::size_t reachable_reviewers(const Config& config) {
  const auto& listed = config.review.reviewers;
  return std::ranges::count_if(config.agents, [&](const AgentConfig& agent) {
    return (listed.empty() || std::ranges::count(listed, agent.name) > 0) && agents::reach(agent).by;
  });
}

constexpr std::string_view tasks_header = "# Written by `countersign watch`, which replaces this file.";

// A JSON value is also a YAML value.
std::string scheduled_tasks(const sys::Path& folder, const std::vector<std::string>& command, bool reviews) {
  return fmt::format(
      "{}\ntasks:\n  - id: countersign-watch\n    description: {} new changes\n    interval_minutes: 15\n    cwd: {}\n"
      "    command: {}\n",
      tasks_header, reviews ? "Cross-review" : "Report", json::Value(folder.string()).dump(),
      json::Value(command).dump());
}

void write_tasks_file(const Arguments& arguments, const sys::Path& folder) {
  sys::Path path = arguments.required("tasks-file");
  if (!path.has_filename() || std::filesystem::is_directory(path)) path /= "scheduled-tasks.yaml";
  const std::string existing = sys::read_file_if_exists(path).value_or("");
  if (!text::trim(existing).empty() && !text::contains(existing, tasks_header)) {
    fail(ErrorKind::invalid, "{} was not written by watch, so it is left alone; choose another path", path.string());
  }
  std::vector<std::string> command{std::filesystem::read_symlink("/proc/self/exe"), "watch", "--once"};
  for (const std::string name : {"auto", "force"}) {
    if (arguments.has(name)) command.push_back("--" + name);
  }
  for (const std::string name : {"tier", "base", "debounce", "max-cost"}) {
    if (const auto value = arguments.text(name)) command.insert(command.end(), {"--" + name, *value});
  }
  sys::write_file(path, scheduled_tasks(folder, command, arguments.has("auto")));
  sys::progress("Wrote {}", path.string());
}

std::string some_paths(std::vector<std::string> paths) {
  constexpr std::size_t shown = 5;
  const std::size_t more = paths.size() - std::min(shown, paths.size());
  paths.resize(paths.size() - more);
  return text::one_line(text::join(paths, ", ")) + (more == 0 ? "" : fmt::format(" and {} more", more));
}

std::string change_in_words(const git::Uncommitted& found, bool new_commit) {
  std::vector<std::string> parts;
  if (new_commit) parts.push_back("now at commit " + short_sha(found.head));
  if (!found.paths.empty()) parts.push_back("changed " + some_paths(found.paths));
  if (!found.untracked.empty()) parts.push_back("untracked, so not for review: " + some_paths(found.untracked));
  return format_time(sys::now()) + " " + text::join(parts, "; ");
}

Exit run_watch(const Arguments& arguments) {
  const auto checkout = git::Repository::open(".");
  const auto folder = checkout.work_dir();
  if (!folder) fail(ErrorKind::invalid, "this repository is bare; run watch in a working tree");
  const Config config = steps::checkout_config(checkout);
  steps::Watching watching{.reviews = arguments.has("auto"),
                           .once = arguments.has("once"),
                           .base = arguments.text("base"),
                           .max_cost = arguments.dollars("max-cost")};
  watching.interval = watch_seconds(arguments, "interval", 1, watching.interval);
  watching.debounce = watch_seconds(arguments, "debounce", 0, watching.debounce);

  const WatchTier tier = arguments.choice<WatchTier>("tier").value_or(config.notify.watch.tier);
  const std::size_t agents = reachable_reviewers(config);
  const WatchGate gate = watch_gate(tier, agents, arguments.has("force"));
  const std::string decision = fmt::format("--auto is {}: {}", gate.allowed ? "allowed" : "refused", gate.reason);
  const bool refused = watching.reviews && !gate.allowed;
  if (arguments.dry_run() || refused) {
    arguments.print(decision, json::object({{"allowed", gate.allowed},
                                            {"forced", gate.forced},
                                            {"tier", tier},
                                            {"agents", agents},
                                            {"reason", gate.reason}}));
    return refused ? Exit::no : Exit::done;
  }
  if (watching.reviews && agents == 0) {
    fail(ErrorKind::invalid, "no agent can review here: {}", agents::reach(config.agents.front()).missing);
  }
  if (arguments.has("tasks-file")) write_tasks_file(arguments, *folder);

  Exit exit = Exit::done;
  watching.on_change = [&](const git::Uncommitted& found, bool new_commit) {
    arguments.print(
        change_in_words(found, new_commit),
        json::object(
            {{"event", "change"}, {"head", found.head}, {"paths", found.paths}, {"untracked", found.untracked}}));
  };
  watching.on_review = [&](const Review& review) {
    arguments.print(review_text(review), json::object({{"event", "review"}, {"review", to_json(review)}}));
    if (review.verdict != Verdict::approve) exit = review.verdict == Verdict::incomplete ? Exit::unfinished : Exit::no;
  };
  watching.on_pause = [&](const std::string& reason) {
    arguments.print("Not reviewed. " + reason, json::object({{"event", "paused"}, {"reason", reason}}));
    exit = Exit::unfinished;
  };
  if (!watching.once) {
    sys::progress("Watching {} ({}). Stop with Ctrl-C.", folder->string(),
                  watching.reviews ? decision : "signals only");
  }
  steps::watch(checkout, config, watching);
  return exit;
}

}  // namespace

void add_watch(CommandTable& table) {
  table.push_back({.name = "watch",
                   .summary = "Signal new changes in this checkout, and with --auto review them",
                   .options = {{"auto", "", "Review changes once they have settled, within the daily budget"},
                               {"force", "", "Allow --auto where the tier gate refuses it"},
                               {"tier", "TIER", "maker, builder or cto (default: [watch] tier, else cto)"},
                               {"once", "", "Look once and exit, as for a scheduler"},
                               {"base", "REF", "Review against this (default: the default branch)"},
                               {"debounce", "SECONDS", "How long nothing may change before a review (default: 30)"},
                               {"interval", "SECONDS", "How often to look (default: 2)"},
                               {"max-cost", "USD", "The most that one review may cost"},
                               {"tasks-file", "PATH", "Write a scheduled-tasks.yaml there for an outside scheduler"}},
                   .writes = true,
                   .example = "countersign watch --auto",
                   .run = run_watch});
}

}  // namespace cs::cli
