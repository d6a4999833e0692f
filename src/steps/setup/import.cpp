#include "steps/setup/import.hpp"

#include "codec/config.hpp"
#include "codec/solo_import.hpp"
#include "core/text.hpp"
#include "store/state_store.hpp"
#include "sys/clock.hpp"

namespace cs::steps {
namespace {

SoloInstall read_solo_install(const sys::Path& source, std::vector<std::string>& left_out) {
  std::error_code absent;
  const auto nested = source / "ops/orchestrator";
  const auto folder = is_directory(nested, absent)      ? nested
                      : is_regular_file(source, absent) ? source.parent_path()
                                                        : source;
  const auto read = [&](std::string_view name) -> std::optional<json::Document> {
    const auto path = folder / name;
    if (const auto content = sys::read_file_if_exists(path, 16 << 20)) {
      return json::Document(*content, path.lexically_normal().string(), ErrorKind::invalid);
    }
    left_out.push_back(fmt::format("{}: there is no such file", name));
    return std::nullopt;
  };
  SoloInstall install{read("routing-policy.json"), read("agent-scores.json"), read("managed-repos.json")};
  if (!install.policy && !install.scores && !install.repos) {
    fail(
        ErrorKind::invalid,
        "{} holds no routing-policy.json, agent-scores.json or managed-repos.json, nor does its ops/orchestrator. Give "
        "the path of the orchestrator repository's clone.",
        source.string());
  }
  return install;
}

int record_imported_builds(Session& session, const std::vector<BuildFact>& builds) {
  int counted = 0;
  if (builds.empty()) return counted;
  session.store().update("Import build history", [&](State& state) {
    counted = 0;
    for (const auto& build : builds) counted += record_build(state, build, {}, sys::now()).counted ? 1 : 0;
  });
  return counted;
}

}  // namespace

ImportReport import_solo(Session& session, const sys::Path& source) {
  const auto root = checkout_root();
  ImportReport report{.config = plan_config(root)};
  const auto install = read_solo_install(source, report.left_out);
  const auto& home = session.known_home();
  const auto converted =
      convert_solo_install(install, parse_config(report.config.wanted), home ? repo_owner(*home) : "");
  report.left_out.insert(report.left_out.end(), converted.left_out.begin(), converted.left_out.end());

  const auto carry = [&](const std::string& section, const std::string& what) {
    if (append_section(report.config, section)) return report.carried.push_back(what);
    report.left_out.push_back(fmt::format("{}, since {} has that section already", what, config_path));
    report.to_merge += section + "\n";
  };
  if (!converted.repos.empty()) {
    carry(hub_section(converted.repos), fmt::format("the repository list ({})", converted.repos.size()));
  }
  if (install.policy) carry(converted.work_section, "the routing policy, as " + text::count(converted.rules, "rule"));

  // The state goes first: if it cannot be written, nothing has changed.
  report.new_builds = record_imported_builds(session, converted.builds);
  if (install.scores) {
    report.carried.push_back(fmt::format("{} from the score history ({} new)",
                                         text::count(converted.builds.size(), "build"), report.new_builds));
  }
  if (!session.dry_run()) write_planned(root, {report.config});
  return report;
}

}  // namespace cs::steps
