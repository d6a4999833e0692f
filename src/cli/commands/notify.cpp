#include <algorithm>

#include "cli/command.hpp"
#include "codec/outbox.hpp"
#include "core/text.hpp"
#include "notify/channels.hpp"
#include "notify/wording.hpp"
#include "steps/session.hpp"
#include "sys/clock.hpp"
#include "sys/console.hpp"
#include "sys/crypto.hpp"
#include "sys/parallel.hpp"

namespace cs::cli {
namespace {

Notice typed_notice(const Arguments& arguments) {
  const bool warning = text::iequals(text::trim(arguments.text("severity").value_or("")), "warning");
  Notice notice{
      .id = "message " + sys::random_hex(12),
      .level = warning ? NoticeLevel::warn : arguments.choice<NoticeLevel>("severity").value_or(NoticeLevel::info),
      .at = sys::now(),
      .title = std::string(text::trim(arguments.required("title"))),
      .body = arguments.text("body").value_or("")};
  if (text::one_line(notice.title).empty()) fail(ErrorKind::invalid, "--title is empty; say what happened");
  for (const std::string& field : arguments.all("meta")) {
    const std::size_t mark = field.find('=');
    const std::string key(text::trim(std::string_view(field).substr(0, mark)));
    if (mark == std::string::npos || key.empty()) {
      fail(ErrorKind::invalid, "--meta takes key=value, as in --meta project=shop, but got \"{}\"", field);
    }
    if (std::ranges::any_of(notice.meta, [&](const auto& known) { return known.first == key; })) {
      fail(ErrorKind::invalid, "--meta has the key \"{}\" twice; give each a name of its own", key);
    }
    notice.meta.emplace_back(key, text::trim(std::string_view(field).substr(mark + 1)));
  }
  return notice;
}

std::vector<Channel> chosen_channels(const Arguments& arguments, const NotifySettings& settings) {
  if (!arguments.has("channels")) {
    const auto active = notify::active_channels(settings);
    return active.empty() ? std::vector{Channel::console} : active;
  }
  std::vector<Channel> channels;
  for (const std::string& list : arguments.all("channels")) {
    for (const std::string_view name : text::split(list, ',')) {
      if (text::trim(name).empty()) continue;
      const auto channel = parse_name<Channel>(name, "--channels");
      if (std::ranges::count(channels, channel) == 0) channels.push_back(channel);
    }
  }
  if (channels.empty()) fail(ErrorKind::invalid, "--channels is empty; try --channels slack,telegram");
  return channels;
}

Exit run_notify(const Arguments& arguments) {
  const Notice notice = typed_notice(arguments);
  const auto checkout = git::Repository::find(".");
  NotifySettings settings = checkout ? steps::checkout_config(*checkout).notify : NotifySettings();
  if (const auto file = arguments.text("file")) {
    settings.file = *file;
    if (settings.channels && std::ranges::count(*settings.channels, Channel::file) == 0) {
      settings.channels->push_back(Channel::file);
    }
  }
  const auto channels = chosen_channels(arguments, settings);

  // An alert goes to the channels that work even where another does not.
  std::vector<std::optional<std::string>> problems(channels.size());
  Exit exit = Exit::done;
  for (std::size_t i = 0; i < channels.size(); ++i) {
    problems[i] = notify::missing_for(channels[i], settings);
    if (problems[i]) exit = Exit::bad_usage;
  }
  sys::parallel_for(channels.size(), channels.size(), [&](std::size_t i) {
    if (problems[i] || arguments.dry_run() || channels[i] == Channel::console) return;
    try {
      notify::send_notice(channels[i], notice, settings);
    } catch (const Error& error) {
      problems[i] = error.what();
    }
  });

  const bool shown = arguments.dry_run() || std::ranges::count(channels, Channel::console) > 0;
  std::string lines = shown ? notify::plain_text(notice) + "\n" : "";
  auto results = json::array();
  for (std::size_t i = 0; i < channels.size(); ++i) {
    results.push(json::object(
        {{"channel", channels[i]}, {"sent", !problems[i] && !arguments.dry_run()}, {"error", problems[i]}}));
    if (problems[i]) {
      sys::progress("Not sent to {}: {}", name_of(channels[i]), *problems[i]);
      if (exit == Exit::done) exit = Exit::unfinished;
    } else if (channels[i] != Channel::console) {
      lines += fmt::format("{} to {}\n", arguments.dry_run() ? "Would send" : "Sent", name_of(channels[i]));
    }
  }
  if (arguments.json() || !lines.empty()) {
    arguments.print(lines, json::object({{"notice", notice_json(notice)}, {"channels", std::move(results)}}));
  }
  return exit;
}

}  // namespace

void add_notify(CommandTable& table) {
  table.push_back({.name = "notify",
                   .summary = "Send a message to Telegram, Slack, Discord, a file or the console",
                   .options = {{"title", "TEXT", "The first line (required)"},
                               {"body", "TEXT", "The rest"},
                               {"severity", "LEVEL", "info (default), warn, error or blocker"},
                               {"channels", "LIST",
                                "Any of telegram, slack, discord, file, console (default: all that are set up)", true},
                               {"meta", "KEY=VALUE", "A field to show; may be repeated", true},
                               {"file", "PATH", "Where the file channel appends its line of JSON"}},
                   .writes = true,
                   .example = "countersign notify --title \"Deploy failed\" --severity error --channels slack,telegram "
                              "--meta project=shop",
                   .run = run_notify});
}

}  // namespace cs::cli
