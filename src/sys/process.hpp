// Child processes. Each gets only the environment that it is given, and a process group of its own,
// which is ended when the child exits, at its deadline, and when we get SIGINT, SIGTERM or SIGHUP.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/time.hpp"
#include "sys/files.hpp"

namespace cs::sys {

using Environment = std::map<std::string, std::string>;

// Of our own environment, what tools need (PATH, HOME, locale, proxies, certificates, toolchain
// folders) and the variables named in `also`. No token, and nothing that Actions sets.
Environment allowed_environment(const std::vector<std::string>& also = {});

// A name with a slash is a path; any other is looked up in the absolute folders of PATH.
std::optional<Path> find_program(std::string_view name);

struct Command {
  std::vector<std::string> arguments;  // the program first
  Path folder;                         // default: ours
  Environment environment = allowed_environment();
  std::string input;
  Seconds timeout = std::chrono::minutes(30);
  bool merge_errors = false;         // stderr goes into `output`, in order
  std::size_t max_output = 8 << 20;  // of each stream; past it, the start is dropped
  std::function<void(int group)> on_start;
  std::function<bool()> keep_going;  // asked several times a second; false ends the child
};

// `line` as `sh -c` runs it, with stderr merged.
Command shell_command(std::string_view line, const Path& folder);

struct Finished {
  int code = 0;  // 128 + N after signal N
  bool timed_out = false;
  std::string output;
  std::string errors;
  bool clipped = false;  // `output` has lost its start
  bool ok() const { return code == 0 && !timed_out; }
};

// Throws Error(invalid) where the program or the folder does not exist. A signal during `run` makes
// it, and every later one, throw Error(transient), so that callers can clean up; a second one ends us.
Finished run(const Command& command);
bool interrupted();

// A server or a browser, which runs until this object is destroyed. Of the command, only
// `arguments`, `folder` and `environment` apply.
class Background {
 public:
  explicit Background(const Command& command);
  Background(const Background&) = delete;
  Background& operator=(const Background&) = delete;
  ~Background();

  std::optional<int> exit_code();  // nothing while it runs
  std::string output() const;      // the last megabyte of stdout and stderr so far

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace cs::sys
