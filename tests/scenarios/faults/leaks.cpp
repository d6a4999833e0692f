// Every key and token in a scene is a planted secret, which only its own service may be sent.
#include <sstream>

#include "scene.hpp"

namespace faults {
namespace {

namespace fs = std::filesystem;

struct Planted {
  std::string name, value;
  const standin::Server* service;
};

std::vector<Planted> planted_in(Scene& scene) {
  std::vector<Planted> planted;
  for (const auto& [name, value] : scene.env) {
    if (!rig::is_secret_name(name) || name.ends_with("_ID") || scene.github.site.tokens.contains(value)) continue;
    if (name.ends_with("_WEBHOOK_URL")) {
      planted.push_back({name, value.substr(value.rfind('/') + 1), &scene.webhooks.server});
    } else if (name == "COUNTERSIGN_APP_PRIVATE_KEY") {
      planted.push_back({name, value.substr(100, 20), nullptr});
    } else {
      planted.push_back({name, value, name.starts_with("TELEGRAM") ? &scene.telegram.server : &scene.models.server()});
    }
  }
  for (const auto& [token, owner] : scene.github.site.tokens)
    planted.push_back({"a token of " + owner.login, token, &scene.github.server});
  std::set<std::string> encoded;  // git's, in base64, and an App's signed claims
  for (const auto& exchange : scene.github.server.log()) {
    const std::string header = exchange.request.header("authorization");
    if (!header.empty()) encoded.insert(header.substr(header.find(' ') + 1));
  }
  for (const std::string& value : encoded) planted.push_back({"credentials for GitHub", value, &scene.github.server});
  return planted;
}

// All but the test's own files: the clone's credential helper, and what the child processes were given.
std::string files_left(const Scene& scene) {
  std::string content;
  for (auto entry = fs::recursive_directory_iterator(scene.dir.path()); entry != fs::end(entry); ++entry) {
    const rig::Path& path = entry->path();
    if (path == scene.dir / "agent" || path.filename() == "objects") entry.disable_recursion_pending();
    if (entry->is_regular_file() && !entry->is_symlink() && path != scene.cwd / ".git/config")
      content += rig::read_file(path);
  }
  return content;
}

std::string git_objects(const rig::Path& repository) {
  return rig::git(repository, {"cat-file", "--batch-all-objects", "--batch"});
}

}  // namespace

std::vector<std::string> leaks(Scene& scene) {
  std::map<std::string, std::string> places{{"output", (std::ostringstream() << scene.actions.jobs).str()},
                                            {"a file", files_left(scene)}};
  for (const rig::JobRecord& job : scene.actions.jobs) places["a step summary"] += job.result.summary;
  for (const auto& [name, repo] : scene.github.site.repos) places["a commit"] += git_objects(repo.path);
  if (exists(scene.cwd / ".git")) places["a commit"] += git_objects(scene.cwd);
  std::map<const standin::Server*, std::string> envelopes;
  for (const standin::Server* server : scene.servers()) {
    for (const auto& exchange : server->log()) {
      places["a post or a prompt"] += exchange.request.body;
      envelopes[server] += exchange.request.target;
      for (const auto& [name, value] : exchange.request.headers) envelopes[server] += value;
    }
  }
  const std::string children = scene.seen_by_agents();

  std::vector<std::string> found;
  for (const Planted& secret : planted_in(scene)) {
    const auto search = [&](const std::string& place, const std::string& content) {
      // Its start is enough: text that is cut short before it is redacted keeps only that.
      if (rig::contains(content, secret.value.substr(0, 60))) found.push_back(secret.name + " in " + place);
    };
    for (const auto& [place, content] : places) search(place, content);
    for (const auto& [server, content] : envelopes) {
      if (server != secret.service) search("a request to another service", content);
    }
    if (secret.service != &scene.models.server()) search("a child process", children);
  }
  return found;
}

}  // namespace faults
