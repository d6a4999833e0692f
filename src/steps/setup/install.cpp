#include "steps/setup/install.hpp"

#include <algorithm>
#include <cctype>

#include "codec/config.hpp"
#include "codec/solo_import.hpp"
#include "codec/workflow_file.hpp"
#include "core/embedded.hpp"
#include "core/pull.hpp"
#include "core/text.hpp"
#include "sys/crypto.hpp"
#include "sys/git/repository.hpp"

namespace cs::steps {
namespace {

constexpr std::string_view stamp_opening = "# Written by countersign init for ";
constexpr std::string_view hub_flag = "forward --hub ";
constexpr std::string_view review_workflow_path = ".github/workflows/cross-review-dispatch.yml";
constexpr std::string_view visual_workflow_path = ".github/workflows/visual-report.yml";
constexpr std::size_t largest_workflow = 4 << 20;

// Line endings and a BOM are the editor's doing, not edits.
std::optional<std::string> read_checkout_text(const sys::Path& file) {
  const auto content = sys::read_file_if_exists(file, largest_workflow);
  return content ? std::optional(text::replace_all(text::without_bom(*content), "\r\n", "\n")) : std::nullopt;
}

std::string stamped(const std::string& action, std::string_view body) {
  return fmt::format("{}{} ({})\n{}", stamp_opening, action, sys::sha256_hex(body).substr(0, 12), body);
}

bool has_stamp(const sys::Path& root, std::string_view path) {
  return text::contains(read_checkout_text(root / path).value_or(""), stamp_opening);
}

std::string_view word_after(std::string_view content, std::string_view lead) {
  const auto at = content.find(lead);
  if (at == std::string_view::npos) return {};
  const auto rest = content.substr(at + lead.size());
  return rest.substr(0, rest.find_first_of(" \n"));
}

FileFate fate_of_workflow(const std::string& present, const std::string& wanted) {
  if (present == wanted) return FileFate::unchanged;
  const std::string action(word_after(present, stamp_opening));
  if (action.empty()) {
    return outline_workflow(present).name.starts_with(status_context) ? FileFate::outdated : FileFate::foreign;
  }
  if (present == stamped(action, std::string_view(present).substr(present.find('\n') + 1))) return FileFate::update;
  return text::contains(present, text::first_line(wanted)) ? FileFate::edited : FileFate::outdated;
}

std::string checked_action(std::string_view given) {
  const auto action = text::trim(given);
  const auto at = action.find('@');
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '.' || c == '-' || c == '_' || c == '/';
  };
  if (at == std::string_view::npos || at + 1 == action.size() ||
      !std::ranges::all_of(action.substr(at + 1), is_plain)) {
    fail(ErrorKind::invalid, "The action is '{}', but must be OWNER/REPO@REF, where REF is a commit's SHA or a tag.",
         text::clip(action, 100));
  }
  parse_repo(action.substr(0, at));
  return std::string(action);
}

// A newer binary moves its own action forward, and leaves a fork that the user chose alone.
std::string choose_action(const InstallRequest& request, const std::string& installed) {
  if (request.action) return checked_action(*request.action);
  const auto own = embedded("action");
  const auto repo_of = [](std::string_view action) { return text::lower(action.substr(0, action.find('@'))); };
  if (!own.empty() && (installed.empty() || repo_of(installed) == repo_of(own))) return checked_action(own);
  if (!installed.empty()) return checked_action(installed);
  fail(ErrorKind::invalid,
       "This binary was not built from a repository on GitHub, so it cannot name its action. Pass --action "
       "OWNER/REPO@REF: the repository that holds countersign's source, and a commit's SHA.");
}

std::vector<std::string> find_ci_workflows(const sys::Path& root, const std::vector<std::string>& ours) {
  std::vector<std::string> names;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(root / ".github/workflows", absent)) {
    const auto path = ".github/workflows/" + entry.path().filename().string();
    const bool is_yaml = path.ends_with(".yml") || path.ends_with(".yaml");
    if (!is_yaml || !entry.is_regular_file() || std::ranges::count(ours, path) > 0) continue;
    const auto outline = outline_workflow(sys::read_file(entry.path(), largest_workflow));
    if (!outline.is_ci || text::lower(outline.name).starts_with(status_context)) continue;
    names.push_back(outline.name.empty() ? path : outline.name);  // GitHub's name for one that has none
  }
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

std::string fill_workflow(std::string_view pattern, const InstallPlan& plan) {
  auto body = text::replace_all(pattern, "OWNER/countersign@REF", plan.action);
  if (plan.hub) body = text::replace_all(body, "OWNER/HUB", plan.hub->str());
  if (plan.ci_workflows.empty()) return body;
  return text::replace_all(body, "workflows: [CI]", "workflows: " + workflow_name_list(plan.ci_workflows));
}

void plan_own_config(const sys::Path& root, const InstallRequest& request, InstallPlan& plan) {
  const auto asked = request.serves.value_or(std::vector<RepoName>());
  auto config = plan_config(root);
  if (request.serves) append_section(config, hub_section(asked));
  plan.serves = parse_config(config.wanted).github.hub_repos;
  for (const auto& repo : asked) {
    if (std::ranges::count(plan.serves, repo) == 0) plan.unlisted.push_back(repo);
  }
  plan.files.push_back(std::move(config));
}

}  // namespace

sys::Path checkout_root() {
  const auto root = git::Repository::open(".").work_dir();
  if (!root) fail(ErrorKind::invalid, "This repository has no working tree. Run this in a clone.");
  return *root;
}

bool is_installed(const sys::Path& root) {
  return has_stamp(root, review_workflow_path) || has_stamp(root, dispatcher_path);
}

PlannedFile plan_config(const sys::Path& root) {
  const auto present = sys::read_file_if_exists(root / config_path, largest_workflow);
  if (present) parse_config(*present);
  return {std::string(config_path), present ? FileFate::unchanged : FileFate::create, present.value_or(""),
          present.value_or(std::string(embedded("steps/setup/config.toml")))};
}

bool append_section(PlannedFile& config, const std::string& section) {
  const auto* line_end = text::contains(config.wanted, "\r\n") ? "\r\n" : "\n";
  const auto added = text::replace_all(section, "\n", line_end);
  if (text::contains(config.wanted, added)) return true;
  auto longer = config.wanted + (config.wanted.ends_with('\n') ? "" : line_end) + line_end + added;
  try {
    parse_config(longer);
  } catch (const Error&) {
    return false;
  }
  config.wanted = std::move(longer);
  if (config.fate == FileFate::unchanged) config.fate = FileFate::update;
  return true;
}

InstallPlan plan_install(const sys::Path& root, const InstallRequest& request) {
  const auto dispatcher = read_checkout_text(root / dispatcher_path).value_or("");
  const auto reviewer = read_checkout_text(root / review_workflow_path).value_or("");
  InstallPlan plan{.action = choose_action(request, std::string(word_after(dispatcher + reviewer, stamp_opening))),
                   .hub = request.hub};
  if (const auto hub = word_after(dispatcher, hub_flag); !plan.hub && !hub.empty()) plan.hub = parse_repo(hub);
  // Both would answer each event, each with a budget of its own.
  if (plan.hub && request.serves) {
    fail(ErrorKind::invalid, "This repository forwards to {}. To make it a hub, delete {} first.", *plan.hub,
         dispatcher_path);
  }
  if (plan.hub && has_stamp(root, review_workflow_path)) {
    fail(ErrorKind::invalid,
         "This repository runs countersign itself. To hand it to a hub, first delete the workflows that start with "
         "'{}...'.",
         stamp_opening);
  }

  if (plan.hub && request.visual) {
    fail(ErrorKind::invalid, "Screenshots need a repository that runs countersign itself. Leave out --visual.");
  }

  const bool visual = request.visual || has_stamp(root, visual_workflow_path);
  std::vector<std::string> paths;
  for (const auto& file : embedded_files()) {
    const auto path = fmt::format(".github/{}", file.name);
    if (path == visual_workflow_path && !visual) continue;
    if (file.name.starts_with("workflows/") && (path == dispatcher_path) == plan.hub.has_value()) paths.push_back(path);
  }
  plan.ci_workflows = find_ci_workflows(root, paths);
  for (const auto& path : paths) {
    const auto wanted = stamped(plan.action, fill_workflow(embedded(path.substr(path.find('/') + 1)), plan));
    const auto present = read_checkout_text(root / path);
    plan.files.push_back(
        {path, present ? fate_of_workflow(*present, wanted) : FileFate::create, present.value_or(""), wanted});
  }
  if (!plan.hub) plan_own_config(root, request, plan);
  return plan;
}

void write_planned(const sys::Path& root, const std::vector<PlannedFile>& files) {
  for (const auto& file : files) {
    if (file.is_written()) sys::write_file(root / file.path, file.wanted);
  }
}

}  // namespace cs::steps
