#pragma once

#include <csignal>
#include <functional>
#include <iosfwd>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "support/files.hpp"

namespace rig {

using Json = nlohmann::json;
using Args = std::vector<std::string>;
using Env = std::map<std::string, std::string>;

struct Command {
  Args argv;
  Path cwd;
  Env env;  // the whole environment: nothing is inherited
  std::string input;
  bool terminal = false;  // stdout and stderr are one pseudo-terminal, read into Result::out
};

// Streams as all of its fields, so `INFO(result)` explains a failed check.
struct Result {
  int exit_code = 0;  // 128 + N after signal N
  std::string out;
  std::string err;
  double cpu_seconds = 0;
  Env outputs;          // in Actions: $GITHUB_OUTPUT
  std::string summary;  // in Actions: $GITHUB_STEP_SUMMARY

  Json json() const;                       // of stdout; throws with the whole result if it is not JSON
  bool says(std::string_view text) const;  // on stdout or stderr
  Result expect(int code = 0) const;       // throws with the whole result on any other exit code
};
std::ostream& operator<<(std::ostream& out, const Result& result);

// Runs in a process group of its own, which is killed on destruction.
class Process {
 public:
  explicit Process(const Command& command);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  int pid() const { return pid_; }
  bool running() const;
  void signal(int number = SIGKILL) const;  // the process alone, not its children; safe from any thread
  std::string out() const;                  // so far
  std::string err() const;
  Result wait();  // throws after five minutes

 private:
  int pid_ = 0, out_ = -1, err_ = -1, terminal_ = -1;
  std::optional<Result> result_;
};

Result run(const Command& command);

// For what a background process is about to do. Throws after two minutes.
void wait_until(const std::function<bool()>& condition);

}  // namespace rig
