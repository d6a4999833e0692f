#include "steps/setup/import.hpp"

#include "cli/command.hpp"
#include "sys/git/text_diff.hpp"

namespace cs::cli {
namespace {

Exit run_import(const Arguments& arguments) {
  steps::Session session(arguments.repo(), arguments.dry_run());
  const auto report = steps::import_solo(
      session, arguments.operands.empty() ? steps::checkout_root() : sys::Path(arguments.operands.front()));
  const auto diff = git::unified_diff(report.config.path, report.config.present, report.config.wanted);

  auto out = diff.empty() ? "" : diff + "\n";
  const auto list = [&](std::string_view heading, const std::vector<std::string>& items) {
    if (items.empty()) return;
    out += fmt::format("{}:\n", heading);
    for (const auto& item : items) out += fmt::format("  - {}\n", item);
    out += "\n";
  };
  list(arguments.dry_run() ? "Would carry" : "Carried", report.carried);
  list("Not carried", report.left_out);
  if (!report.to_merge.empty())
    out += fmt::format("Merge this into {} by hand:\n\n{}", report.config.path, report.to_merge);
  out += "Next: delete solo-cto-agent's workflows, which are not converted, and run countersign init.\n";
  arguments.print(out, json::object({{"carried", report.carried},
                                     {"not_carried", report.left_out},
                                     {"new_builds", report.new_builds},
                                     {"diff", diff},
                                     {"to_merge", report.to_merge}}));
  return report.to_merge.empty() ? Exit::done : Exit::no;
}

}  // namespace

void add_import(CommandTable& table) {
  table.push_back({.name = "import",
                   .summary = "Convert a solo-cto-agent install's routing policy, scores and repository list",
                   .operands = {"[FOLDER]"},
                   .options = {repo_option()},
                   .writes = true,
                   .example = "countersign import ../orchestrator --dry-run",
                   .run = run_import});
}

}  // namespace cs::cli
