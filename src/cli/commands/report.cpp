#include "cli/command.hpp"
#include "steps/summary.hpp"
#include "sys/files.hpp"

namespace cs::cli {
namespace {

Exit run_report(const Arguments& arguments) {
  const sys::Path output = arguments.text("output").value_or("report.html");
  if (!output.has_filename() || std::filesystem::is_directory(output)) {
    fail(ErrorKind::invalid, "--output takes the name of a file, as in --output {}", (output / "report.html").string());
  }
  steps::Session session(arguments.repo(), true);
  const auto page = steps::report_page(session);
  if (!arguments.dry_run()) sys::write_file(output, page);
  arguments.print(
      fmt::format("{} {}", arguments.dry_run() ? "Would write" : "Wrote", output.string()),
      json::object({{"output", output.string()}, {"bytes", page.size()}, {"written", !arguments.dry_run()}}));
  return Exit::done;
}

}  // namespace

void add_report(CommandTable& table) {
  table.push_back({.name = "report",
                   .summary = "Write one web page of scores, spend and open pull requests",
                   .options = {{"output", "FILE", "Where to write it (default: report.html)"}, repo_option()},
                   .writes = true,
                   .example = "countersign report --output report.html",
                   .run = run_report});
}

}  // namespace cs::cli
