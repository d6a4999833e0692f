#include "support/git.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ctime>

namespace rig {
namespace {

const std::string state_branch = "countersign/state";

std::string quoted_for_import(const std::string& path) {
  std::string quoted = "\"";
  for (const char c : path) {
    quoted += c == '"' || c == '\\' || c == '\n' ? fmt::format("\\{:03o}", static_cast<int>(c)) : std::string(1, c);
  }
  return quoted + '"';
}

}  // namespace

Result try_git(const Path& folder, const Args& args, const std::string& input, const Env& env) {
  Command command{.argv = {"git", "-c", "core.fsync=none", "-c", "gc.auto=0", "-c", "maintenance.auto=false"},
                  .cwd = folder,
                  .env = env,
                  .input = input};
  command.argv.insert(command.argv.end(), args.begin(), args.end());
  command.env.insert({{"PATH", "/usr/bin:/bin"},
                      {"GIT_CONFIG_NOSYSTEM", "1"},
                      {"GIT_TERMINAL_PROMPT", "0"},
                      {"GIT_AUTHOR_NAME", "maintainer"},
                      {"GIT_AUTHOR_EMAIL", "maintainer@example.com"},
                      {"GIT_COMMITTER_NAME", "maintainer"},
                      {"GIT_COMMITTER_EMAIL", "maintainer@example.com"}});
  return run(command);
}

std::string git(const Path& folder, const Args& args, const std::string& input) {
  Result result = try_git(folder, args, input);
  if (result.exit_code != 0) throw std::runtime_error(fmt::format("git {}: {}", fmt::join(args, " "), result.err));
  if (result.out.ends_with('\n')) result.out.pop_back();
  return result.out;
}

std::optional<std::string> file_at(const Path& repository, const std::string& revision, const std::string& path) {
  const Result result = try_git(repository, {"cat-file", "blob", revision + ":" + path});
  return result.exit_code == 0 ? std::optional(result.out) : std::nullopt;
}

std::string commit_to(const Path& repository, const std::string& branch, const Files& files, const std::string& message,
                      const std::string& from, const std::string& author) {
  const std::string ref = "refs/heads/" + branch;
  const std::string tip = try_git(repository, {"rev-parse", "-q", "--verify", ref}).out.substr(0, 40);
  const std::string parent = tip.empty() ? from : tip;
  std::string stream = fmt::format("commit {0}\nmark :1\ncommitter {1} <{1}@example.com> {2} +0000\ndata {3}\n{4}\n",
                                   ref, author, std::time(nullptr), message.size(), message);
  if (!parent.empty()) stream += "from " + parent + "^0\n";
  for (const auto& [path, content] : files) {
    stream += content
                  ? fmt::format("M 100644 inline {}\ndata {}\n{}\n", quoted_for_import(path), content->size(), *content)
                  : fmt::format("D {}\n", quoted_for_import(path));
  }
  // Keeping the pack saves starting a second process to unpack it.
  return git(repository, {"-c", "fastimport.unpackLimit=0", "fast-import", "--quiet"}, stream + "\nget-mark :1\n");
}

Json read_state(const Path& repository) {
  return Json::parse(file_at(repository, "refs/heads/" + state_branch, "state.json").value_or("null"));
}

void write_state(const Path& repository, const std::string& text) {
  commit_to(repository, state_branch, {{"state.json", text}}, "Edit the state");
}

void edit_state(const Path& repository, const std::function<void(Json&)>& edit) {
  Json state = read_state(repository);
  edit(state);
  write_state(repository, state.dump(2) + "\n");
}

Checkout Checkout::init(const Path& path, const Files& files) {
  rig::git({}, {"init", "-q", "--template=", "-b", "main", path});
  Checkout checkout{path};
  checkout.commit(files, "Start the project");
  return checkout;
}

Checkout Checkout::clone(const std::string& from, const Path& path, const Args& options) {
  Args args{"clone", "-q", "--template=", from, path};
  args.insert(args.begin() + 1, options.begin(), options.end());
  rig::git({}, args);
  return {path};
}

void Checkout::write(const Files& files) const {
  for (const auto& [name, content] : files) {
    if (content) {
      write_file(path / name, *content);
    } else {
      std::filesystem::remove(path / name);
    }
  }
}

std::string Checkout::commit(const Files& files, const std::string& message) const {
  write(files);
  git({"add", "-A"});
  git({"commit", "-q", "--allow-empty", "-m", message});
  return head();
}

}  // namespace rig
