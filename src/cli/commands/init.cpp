#include <algorithm>

#include "cli/command.hpp"
#include "core/config.hpp"
#include "core/pull.hpp"
#include "core/text.hpp"
#include "steps/setup/install.hpp"
#include "sys/console.hpp"
#include "sys/git/text_diff.hpp"

namespace cs::cli {
namespace {

using steps::FileFate;

steps::InstallRequest install_request(const Arguments& arguments) {
  std::vector<RepoName> repos;
  for (const auto& operand : arguments.operands) {
    for (const auto part : text::split(operand, ',')) {
      if (!text::trim(part).empty()) repos.push_back(parse_repo(part));
    }
  }
  steps::InstallRequest request{.action = arguments.text("action"), .visual = arguments.has("visual")};
  if (arguments.has("hub") && arguments.has("product")) {
    fail(ErrorKind::invalid, "A repository is a hub or a product, not both. Keep one of --hub and --product.");
  }
  if (arguments.has("hub")) {
    request.serves = repos;
  } else if (arguments.has("product")) {
    if (repos.size() != 1)
      fail(ErrorKind::invalid, "--product needs its hub, as in: countersign init --product acme/hub");
    request.hub = repos.front();
  } else if (!repos.empty()) {
    fail(ErrorKind::invalid,
         "init works on the clone that you are in. Name repositories only after --hub or --product.");
  }
  return request;
}

std::string fate_in_words(const steps::PlannedFile& file, bool dry_run) {
  const auto line = [&](sys::Style style, std::string_view verb, std::string_view remark = "") {
    return fmt::format("{} {}{}\n", sys::styled(style, fmt::format("{:12}", verb)), file.path, remark);
  };
  switch (file.fate) {
    case FileFate::create:
      return line(sys::Style::green, dry_run ? "would create" : "created");
    case FileFate::update:
      return line(sys::Style::green, dry_run ? "would update" : "updated");
    case FileFate::unchanged:
      return line(sys::Style::dim, "unchanged");
    case FileFate::edited:
      return line(sys::Style::yellow, "kept", " (it has your edits)");
    case FileFate::outdated:
      return line(sys::Style::yellow, "kept", " (it has your edits, and ours has changed)");
    case FileFate::foreign:
      return line(sys::Style::red, "kept", " (it is not ours)");
  }
  return "";
}

std::vector<std::string> remaining_steps(const steps::InstallPlan& plan, bool is_hub) {
  std::vector<std::string> todo;
  for (const auto& file : plan.files) {
    if (file.fate == FileFate::foreign) {
      todo.push_back(fmt::format("Rename or delete {}, then run init again: countersign needs that name.", file.path));
    } else if (file.fate == FileFate::outdated) {
      todo.push_back(
          fmt::format("Bring {} up to date from the diff above, or delete it and run init again.", file.path));
    }
  }
  for (const auto& repo : plan.unlisted) {
    todo.push_back(fmt::format("Add \"{}\" to repos under [hub] in {}.", repo, config_path));
  }
  if (plan.ci_workflows.empty() && !is_hub) {
    todo.emplace_back("No CI workflow was found, and nothing merges without green CI. If you add one, run init again.");
  }
  if (plan.hub) {
    todo.push_back(fmt::format("Add a token that can write to {}: gh secret set COUNTERSIGN_TOKEN", *plan.hub));
    todo.push_back(fmt::format("In {}, add this repository to repos under [hub] in {}.", *plan.hub, config_path));
  } else {
    todo.emplace_back("Add the model keys: gh secret set ANTHROPIC_API_KEY; gh secret set OPENAI_API_KEY");
  }
  if (is_hub) {
    todo.emplace_back("Add a token that can write here and to each product: gh secret set COUNTERSIGN_TOKEN");
    if (plan.serves.empty()) todo.push_back(fmt::format("List the products in repos under [hub] in {}.", config_path));
    todo.emplace_back("In each product's clone, run: countersign init --product OWNER/THIS-REPOSITORY");
  } else if (!plan.hub) {
    todo.emplace_back("To let agents write as well as review, add a personal token: gh secret set COUNTERSIGN_TOKEN");
  }
  todo.emplace_back("Push to the default branch: git add .github && git commit -m 'Add countersign' && git push");
  todo.emplace_back("Check it all, and create the labels: GITHUB_TOKEN=$(gh auth token) countersign doctor --fix");
  todo.push_back(
      fmt::format("Open a pull request. Label it {} to merge it once it is approved and green.", merge_label));
  return todo;
}

Exit run_init(const Arguments& arguments) {
  const auto request = install_request(arguments);
  const auto root = steps::checkout_root();
  const auto plan = steps::plan_install(root, request);
  if (!arguments.dry_run()) steps::write_planned(root, plan.files);

  std::string diffs;
  std::string listing;
  auto files = json::array();
  for (const auto& file : plan.files) {
    const auto diff = git::unified_diff(file.path, file.present, file.wanted);
    // A new file in full would bury the rest; a dry run is for reading it.
    if (!diff.empty() && (file.fate != FileFate::create || arguments.dry_run())) diffs += diff + "\n";
    listing += fate_in_words(file, arguments.dry_run());
    files.push(json::object({{"path", file.path}, {"status", file.fate}, {"diff", diff}}));
  }
  auto out = fmt::format("{}{}\nAction: {}\nCI: {}\n\nNext:\n", diffs, listing, plan.action,
                         plan.ci_workflows.empty() ? "none found" : text::join(plan.ci_workflows, ", "));
  const auto todo = remaining_steps(plan, request.serves || !plan.serves.empty());
  for (std::size_t i = 0; i < todo.size(); ++i) out += fmt::format("  {}. {}\n", i + 1, todo[i]);
  arguments.print(
      out,
      json::object(
          {{"action", plan.action}, {"ci_workflows", plan.ci_workflows}, {"files", std::move(files)}, {"next", todo}}));
  const bool blocked = std::ranges::count(plan.files, FileFate::foreign, &steps::PlannedFile::fate) > 0;
  return blocked ? Exit::no : Exit::done;
}

}  // namespace

void add_init(CommandTable& table) {
  table.push_back({.name = "init",
                   .summary = "Write the workflows and a short configuration into this clone",
                   .operands = {"[REPO...]"},
                   .options = {{"action", "OWNER/REPO@REF", "The action to pin (default: this binary's own)"},
                               {"hub", "", "Set up a hub that serves each REPO"},
                               {"product", "", "Forward this repository's events to the hub REPO"},
                               {"visual", "", "Also post screenshots from before and after a change"}},
                   .writes = true,
                   .example = "countersign init\ncountersign init --hub acme/shop acme/site\n"
                              "countersign init --product acme/hub",
                   .run = run_init});
}

}  // namespace cs::cli
