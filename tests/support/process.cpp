#include "support/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <sstream>
#include <thread>

namespace rig {
namespace {

// Files in memory never fill up, so neither side has to drain a pipe.
int memory_file(std::string_view content = {}) {
  const int file = memfd_create("rig", MFD_CLOEXEC);
  if (file < 0 || pwrite(file, content.data(), content.size(), 0) != std::ssize(content)) {
    throw std::system_error(errno, std::generic_category(), "memfd");
  }
  return file;
}

int output_file() {
  const int file = memory_file();
  fcntl(file, F_SETFL, O_APPEND);
  return file;
}

std::string content_of(int file) {
  std::string content;
  char block[65536];
  for (ssize_t size = 0; (size = pread(file, block, sizeof block, std::ssize(content))) > 0;)
    content.append(block, size);
  return content;
}

std::vector<char*> pointers_to(Args& strings) {
  std::vector<char*> pointers;
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

bool readable_soon(int file) {
  pollfd watch{file, POLLIN, 0};
  return poll(&watch, 1, 300'000) > 0;
}

std::string described(const Result& result) { return (std::ostringstream() << result).str(); }

}  // namespace

std::ostream& operator<<(std::ostream& out, const Result& result) {
  out << "exit code " << result.exit_code << "\nstdout: " << result.out << "\nstderr: " << result.err;
  for (const auto& [name, value] : result.outputs) out << "\noutput " << name << "=" << value;
  return out;
}

Json Result::json() const {
  Json parsed = Json::parse(out, nullptr, false);
  if (parsed.is_discarded()) throw std::runtime_error("Expected JSON on stdout, but got " + described(*this));
  return parsed;
}

bool Result::says(std::string_view text) const { return contains(out, text) || contains(err, text); }

Result Result::expect(int code) const {
  if (exit_code == code) return *this;
  throw std::runtime_error("Expected exit code " + std::to_string(code) + ", but got " + described(*this));
}

Process::Process(const Command& command) : out_(output_file()), err_(output_file()) {
  Args argv = command.argv, env;
  for (const auto& [name, value] : command.env) env.push_back(name + "=" + value);
  const int input = memory_file(command.input);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  if (command.terminal) {
    terminal_ = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    unlockpt(terminal_);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, ptsname(terminal_), O_RDWR | O_NOCTTY, 0);
  } else {
    posix_spawn_file_actions_adddup2(&actions, out_, STDOUT_FILENO);
  }
  posix_spawn_file_actions_adddup2(&actions, command.terminal ? STDOUT_FILENO : err_, STDERR_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  if (!command.cwd.empty()) posix_spawn_file_actions_addchdir_np(&actions, command.cwd.c_str());

  // The servers ignore SIGPIPE, and a child would inherit that.
  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);

  const int error =
      posix_spawnp(&pid_, argv.at(0).c_str(), &actions, &attributes, pointers_to(argv).data(), pointers_to(env).data());
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  close(input);
  if (error) throw std::system_error(error, std::generic_category(), "Could not start " + argv[0]);
}

// The child is reaped only here, so its id cannot pass to another process while `signal` may use it.
Process::~Process() {
  kill(-pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
  for (const int file : {out_, err_, terminal_}) close(file);
}

bool Process::running() const {
  siginfo_t info{};
  return waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid == 0;
}

void Process::signal(int number) const { kill(pid_, number); }
std::string Process::out() const { return content_of(out_); }
std::string Process::err() const { return content_of(err_); }

Result Process::wait() {
  if (result_) return *result_;
  std::string shown;
  char block[4096];
  for (ssize_t size = 0;
       terminal_ >= 0 && readable_soon(terminal_) && (size = read(terminal_, block, sizeof block)) > 0;) {
    shown.append(block, size);
  }

  siginfo_t info{};
  rusage usage{};
  const auto began = std::chrono::steady_clock::now();
  for (std::chrono::microseconds pause(200); running(); pause = std::min(pause * 5 / 4, decltype(pause)(10'000))) {
    const auto waited = std::chrono::steady_clock::now() - began;
    if (waited > std::chrono::minutes(5)) throw std::runtime_error("Still running:\n" + out() + err());
    std::this_thread::sleep_for(pause + waited / 200);  // a hundred trials may be waiting for a timeout
  }
  syscall(SYS_waitid, P_PID, pid_, &info, WEXITED | WNOWAIT, &usage);  // the wrapper hides the last argument
  const auto seconds = [](timeval time) { return static_cast<double>(time.tv_sec) + time.tv_usec / 1e6; };
  result_ = Result{.exit_code = info.si_status + (info.si_code == CLD_EXITED ? 0 : 128),
                   .out = shown + out(),
                   .err = err(),
                   .cpu_seconds = seconds(usage.ru_utime) + seconds(usage.ru_stime)};
  return *result_;
}

Result run(const Command& command) { return Process(command).wait(); }

void wait_until(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(2);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline)
      throw std::runtime_error("What the test waited for never happened");
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

}  // namespace rig
