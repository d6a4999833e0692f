#include "support/sandbox.hpp"

namespace rig {
namespace {

bool binary_is_sanitized() {
  static const bool sanitized = run({.argv = {"grep", "-q", "__asan_init", binary()}}).exit_code == 0;
  return sanitized;
}

}  // namespace

Sandbox::Sandbox()
    : cwd(dir / "empty"), nowhere([](const standin::Request&) {
        return standin::json_response(404, {{"message", "This test has no stand-in for that service"}});
      }) {
  for (const char* folder : {"empty", "home", "tmp", "bin"}) std::filesystem::create_directory(dir / folder);
  write_file(dir / "stand-in.pem", standin::certificate());
  env = {{"HOME", dir / "home"},
         {"TMPDIR", dir / "tmp"},
         {"PATH", (dir / "bin").string() + ":/usr/bin:/bin"},
         {"SSL_CERT_FILE", dir / "stand-in.pem"},
         {"GITHUB_SERVER_URL", nowhere.url()},
         {"GITHUB_API_URL", nowhere.url()},
         {"GITHUB_GRAPHQL_URL", nowhere.url() + "/graphql"},
         {"ANTHROPIC_BASE_URL", nowhere.url()},
         {"OPENAI_BASE_URL", nowhere.url() + "/v1"},
         {"TELEGRAM_API_URL", nowhere.url()}};
  // A sanitizer's own exit code is 1, which is also the product's "no".
  if (binary_is_sanitized()) env["ASAN_OPTIONS"] = env["UBSAN_OPTIONS"] = "exitcode=99";
}

Command within_memory(Command command, int megabytes) {
  const std::string capped = "ulimit -v " + std::to_string(megabytes << 10) + "; exec \"$@\"";
  if (!binary_is_sanitized()) command.argv.insert(command.argv.begin(), {"/bin/sh", "-c", capped, "sh"});
  return command;
}

void Sandbox::install(const std::string& name) {
  for (const std::string& needed : {name, std::string("node")}) {
    std::filesystem::remove(dir / "bin" / needed);
    std::filesystem::create_symlink(tool(needed), dir / "bin" / needed);
  }
}

void Sandbox::install(const std::string& name, const std::string& script) {
  std::filesystem::remove(dir / "bin" / name);  // never write through a link to the real tool
  write_script(dir / "bin" / name, script);
}

Checkout Sandbox::checkout(const Files& files) {
  cwd = dir / "checkout";
  return Checkout::init(cwd, files);
}

Command Sandbox::command(const Args& args, const Options& options) const {
  Command command{{binary()}, options.cwd.empty() ? cwd : options.cwd, options.env, options.input, options.terminal};
  command.argv.insert(command.argv.end(), args.begin(), args.end());
  command.env.insert(env.begin(), env.end());
  std::erase_if(command.env, [](const auto& variable) { return variable.second.empty(); });
  // Without its URL, the binary would call the real service.
  for (const char* name :
       {"GITHUB_SERVER_URL", "GITHUB_API_URL", "ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "TELEGRAM_API_URL"}) {
    command.env.emplace(name, nowhere.url());
  }
  return command;
}

std::unique_ptr<Process> Sandbox::start(const Args& args, const Options& options) const {
  return std::make_unique<Process>(command(args, options));
}

}  // namespace rig
