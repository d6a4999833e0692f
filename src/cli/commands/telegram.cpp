#include "cli/command.hpp"
#include "steps/chat/receive.hpp"
#include "sys/console.hpp"

namespace cs::cli {
namespace {

Exit run_telegram(const Arguments& arguments) {
  const bool follow = arguments.has("follow");
  if (follow && arguments.dry_run()) {
    fail(ErrorKind::invalid, "--dry-run leaves the updates with Telegram, so it cannot --follow; drop one of them");
  }
  auto handled = json::array();
  bool any = false;
  const auto report = [&](std::int64_t id, const std::string& outcome) {
    any = true;
    auto entry = json::object({{"update_id", id}, {"outcome", outcome}});
    if (follow || !arguments.json()) {
      arguments.print(outcome, entry);
    } else {
      handled.push(std::move(entry));
    }
  };
  if (follow) sys::progress("Waiting for presses and commands. Stop with Ctrl-C; nothing is lost.");
  steps::receive_updates({arguments.repo(), follow, arguments.dry_run(), report});
  if (!any || arguments.json()) arguments.print("No updates.", json::object({{"updates", std::move(handled)}}));
  return Exit::done;
}

}  // namespace

void add_telegram(CommandTable& table) {
  table.push_back({.name = "telegram",
                   .summary = "Act on the presses and commands that wait at the Telegram bot",
                   .options = {{"follow", "", "Keep waiting for more; needs no public address"}, repo_option()},
                   .writes = true,
                   .example = "countersign telegram --follow --repo acme/shop",
                   .run = run_telegram});
}

}  // namespace cs::cli
