#include "support/actions/real_tools.hpp"

#include "support/actions/actions.hpp"

namespace rig {

Files pinned_workflows() {
  Files files = shipped_workflows();
  const std::string placeholder = "OWNER/countersign@REF";
  for (auto& [path, text] : files) {
    for (std::size_t at = 0; (at = text->find(placeholder)) != std::string::npos;)
      text->replace(at, placeholder.size(), pinned_action);
  }
  return files;
}

Result run_tool(const Sandbox& box, const std::string& name, Args args) {
  args.insert(args.begin(), tool(name));
  const Env env{{"HOME", box.env.at("HOME")},
                {"TMPDIR", box.env.at("TMPDIR")},
                {"PATH", box.env.at("PATH")},
                {"ACT_DISABLE_VERSION_CHECK", "1"}};
  return run({args, box.cwd, env});
}

Result act(World& world, const standin::gh::Event& event, const std::string& workflow) {
  const Path action = world.dir / "action", nothing = world.dir / "nothing";
  write_file(action / "action.yml", read_file(source_tree() / "action.yml"));
  write_file(nothing / "action.yml",
             "name: nothing\ndescription: Does nothing\nruns:\n  using: composite\n  steps: []\n");
  write_file(world.dir / "event.json", event.payload.dump());

  Args args{event.name, "--action-offline-mode", "--no-cache-server"};
  const auto add = [&](const char* flag, const std::string& value) { args.insert(args.end(), {flag, value}); };
  add("-e", world.dir / "event.json");
  add("-W", ".github/workflows/" + workflow);
  add("-P", "ubuntu-latest=-self-hosted");
  add("--cache-server-addr", "127.0.0.1");
  add("--artifact-server-addr", "127.0.0.1");
  add("--container-daemon-socket", "-");
  add("--github-instance", world.nowhere.url().substr(7));  // where it would fetch an action from
  add("--local-repository", pinned_action + "=" + action.string());
  add("--env", "COUNTERSIGN_BINARY=" + binary().string());
  add("--env", "GITHUB_REPOSITORY=" + event.repo);
  add("-s", "GITHUB_TOKEN=" + world.github.actions_token(event.repo));
  for (const auto& [name, value] : world.env) {
    if (name == "GITHUB_TOKEN") continue;
    if (is_secret_name(name)) {
      add(name.ends_with("_APP_ID") ? "--var" : "-s", name + "=" + value);
    } else if (name.ends_with("_URL") || name.ends_with("SAN_OPTIONS")) {
      add("--env", name + "=" + value);
    }
  }
  for (const auto& [path, text] : shipped_workflows()) {
    for (std::size_t at = 0; (at = text->find("uses: actions/", at + 1)) != std::string::npos;) {
      const std::size_t start = at + 6;
      add("--local-repository",
          text->substr(start, text->find_first_of(" \n", start) - start) + "=" + nothing.string());
    }
  }
  return run_tool(world, "act", args);
}

}  // namespace rig
