// What `init` writes into a checkout. It needs no network.
//
// A workflow's first line holds a digest of the rest, which tells an old copy of ours from a user's edits.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/ids.hpp"
#include "core/names.hpp"
#include "sys/files.hpp"

namespace cs::steps {

inline constexpr std::string_view dispatcher_path = ".github/workflows/countersign-forward.yml";

// What is left out stays as installed.
struct InstallRequest {
  std::optional<std::string> action;            // OWNER/REPO@REF
  std::optional<RepoName> hub;                  // makes this a product repository of that hub
  std::optional<std::vector<RepoName>> serves;  // makes this a hub
  bool visual = false;                          // adds the workflow that takes screenshots
};

enum class FileFate {
  create,
  update,
  unchanged,
  edited,    // the user's edits, on the current template
  outdated,  // the user's edits, on another template
  foreign,   // not ours, and in our way
};
constexpr auto names(FileFate) {
  return std::to_array<std::string_view>({"create", "update", "unchanged", "edited", "outdated", "foreign"});
}

struct PlannedFile {
  std::string path;
  FileFate fate = FileFate::create;
  std::string present;
  std::string wanted;

  bool is_written() const { return fate == FileFate::create || fate == FileFate::update; }
};

struct InstallPlan {
  std::string action;
  std::optional<RepoName> hub;
  std::vector<RepoName> serves;    // as the configuration will list them
  std::vector<RepoName> unlisted;  // asked for, but the user's own list lacks them
  std::vector<std::string> ci_workflows;
  std::vector<PlannedFile> files;
};

sys::Path checkout_root();
bool is_installed(const sys::Path& root);
InstallPlan plan_install(const sys::Path& root, const InstallRequest& request);
void write_planned(const sys::Path& root, const std::vector<PlannedFile>& files);

// The checkout's configuration, which must be valid, or else a new one.
PlannedFile plan_config(const sys::Path& root);
// Adds TOML at its end, once. False, with no change, where it clashes with what the user wrote.
bool append_section(PlannedFile& config, const std::string& section);

}  // namespace cs::steps
