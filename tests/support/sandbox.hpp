// A machine on which to run the real binary: an empty HOME, no inherited environment, and every
// service URL on loopback. For a scenario with GitHub in it, see World.
#pragma once

#include <memory>

#include "standin/server.hpp"
#include "support/git.hpp"

namespace rig {

struct Options {
  Path cwd;  // default: Sandbox::cwd
  Env env;   // on top of Sandbox::env; an empty value unsets
  std::string input;
  bool terminal = false;
};

// The command under a cap on its address space. A sanitized binary reserves terabytes, so it gets none.
Command within_memory(Command command, int megabytes = 400);

class Sandbox {
 public:
  Sandbox();

  TempDir dir;
  Path cwd;                 // an empty folder, until `checkout` or the test moves it
  Env env;                  // holds no key or token until a stand-in supplies one
  standin::Server nowhere;  // answers 404 for each service that has no stand-in here

  // Points the binary at a stand-in, whose environment() gives its URLs and dummy keys.
  void use(const auto& service) {
    for (const auto& [name, value] : service.environment()) env[name] = value;
  }
  void install(const std::string& name);                             // puts the real tool on PATH
  void install(const std::string& name, const std::string& script);  // puts a script there instead

  // Makes a repository with one commit on main, and moves `cwd` into it.
  Checkout checkout(const Files& files = {{"README.md", "# Shop\n"}});

  Command command(const Args& args, const Options& options = {}) const;
  Result run(const Args& args, const Options& options = {}) const { return rig::run(command(args, options)); }
  std::unique_ptr<Process> start(const Args& args, const Options& options = {}) const;
};

}  // namespace rig
