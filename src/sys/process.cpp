#include "sys/process.hpp"

#include <reproc/reproc.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <fstream>
#include <thread>

#include "core/error.hpp"
#include "core/text.hpp"
#include "sys/env.hpp"

namespace cs::sys {
namespace {

using SteadyClock = std::chrono::steady_clock;
constexpr auto child_tick = std::chrono::milliseconds(50);
constexpr auto child_grace = std::chrono::seconds(2);

// Shared with the signal handler, so nothing here takes a lock.
std::array<std::atomic<int>, 256> live_groups;
std::atomic<int> runs_under_way;
std::atomic<bool> got_signal;

void on_ending_signal(int number) {
  if (runs_under_way > 0 && !got_signal.exchange(true)) return;
  for (const auto& slot : live_groups) {
    if (const int group = slot; group > 0) kill(-group, SIGKILL);
  }
  std::signal(number, SIG_DFL);
  std::raise(number);
}

void prepare_for_children() {
  prctl(PR_SET_DUMPABLE, 0);  // or a child could read our keys from /proc, as the same user
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction current {};
    sigaction(number, nullptr, &current);
    if (current.sa_handler != SIG_IGN) std::signal(number, on_ending_signal);  // as under nohup
  }
  // reproc tries every descriptor up to the limit, and refuses the billion that containers allow.
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0 && files.rlim_cur > 65536) {
    files.rlim_cur = 65536;
    setrlimit(RLIMIT_NOFILE, &files);
  }
}

Path program_of(const Command& command) {
  const std::string name = command.arguments.empty() ? "" : command.arguments.front();
  auto program = find_program(name);
  if (!program) fail(ErrorKind::invalid, "cannot run \"{}\": install it, or add its folder to PATH", name);
  if (std::error_code ignored; !command.folder.empty() && !is_directory(command.folder, ignored)) {
    fail(ErrorKind::invalid, "cannot run {} in {}: there is no such folder", name, command.folder.string());
  }
  return *program;
}

// A child and its process group, which reproc alone would leave running.
// This uses reproc's C interface, as reproc++ 14.2.5 passes its `fork` option in the wrong place.
class ChildGroup {
 public:
  ChildGroup(const Command& command, reproc_options options, bool dies_with_thread) {
    prepare_for_children();
    const auto program = program_of(command);
    std::vector<char*> arguments;
    arguments.reserve(command.arguments.size() + 1);
    for (const auto& argument : command.arguments) arguments.push_back(const_cast<char*>(argument.c_str()));
    arguments.push_back(nullptr);
    std::vector<std::string> variables;
    for (const auto& [name, value] : command.environment) variables.push_back(name + "=" + value);
    std::vector<char*> environment;
    environment.reserve(variables.size() + 1);
    for (auto& variable : variables) environment.push_back(variable.data());
    environment.push_back(nullptr);

    options.fork = true;
    options.env.behavior = REPROC_ENV_EMPTY;
    if (!command.folder.empty()) options.working_directory = command.folder.c_str();
    const int started = reproc_start(handle(), nullptr, options);
    if (started == 0) {
      setsid();
      if (dies_with_thread) prctl(PR_SET_PDEATHSIG, SIGKILL);
      execve(program.c_str(), arguments.data(), environment.data());
      std::perror(arguments.front());
      _exit(126);
    }
    if (started < 0) fail(ErrorKind::transient, "cannot start {}: {}", program.string(), reproc_strerror(started));
    id_ = reproc_pid(handle());
    swap_slot(0, id_);
  }

  ChildGroup(const ChildGroup&) = delete;
  ChildGroup& operator=(const ChildGroup&) = delete;

  // reproc reaps the child only after this, so that its id cannot name another group while we signal it.
  ~ChildGroup() {
    end();
    swap_slot(id_, 0);
  }

  int id() const { return id_; }
  reproc_t* handle() const { return process_.get(); }

  std::optional<int> exit_code(int flags = WNOHANG) const {
    siginfo_t info{};
    if (waitid(P_PID, static_cast<id_t>(id_), &info, WEXITED | WNOWAIT | flags) != 0 || info.si_pid == 0) return {};
    return info.si_code == CLD_EXITED ? info.si_status : 128 + info.si_status;
  }

  int end() const {
    send(SIGTERM);
    const auto limit = SteadyClock::now() + child_grace;
    while (!exit_code() && SteadyClock::now() < limit) std::this_thread::sleep_for(std::chrono::milliseconds(5));
    send(SIGKILL);
    return exit_code(0).value_or(128 + SIGKILL);
  }

 private:
  // For a moment after the fork the child has no group yet.
  void send(int number) const {
    if (kill(-id_, number) != 0) kill(id_, number);
  }

  static void swap_slot(int from, int to) {
    for (auto& slot : live_groups) {
      if (int expected = from; slot.compare_exchange_strong(expected, to)) return;
    }
  }

  std::unique_ptr<reproc_t, decltype(&reproc_destroy)> process_{reproc_new(), reproc_destroy};
  int id_ = 0;
};

void keep_tails(Finished& finished, std::size_t limit) {
  finished.clipped = finished.clipped || finished.output.size() > limit;
  for (std::string* text : {&finished.output, &finished.errors})
    text->erase(0, text->size() - std::min(text->size(), limit));
}

// Waits up to `wait` for output, takes what there is, and says whether there was any.
bool take_output(const ChildGroup& child, std::chrono::milliseconds wait, std::size_t limit, Finished& into) {
  reproc_event_source source{child.handle(), REPROC_EVENT_OUT | REPROC_EVENT_ERR, 0};
  if (reproc_poll(&source, 1, static_cast<int>(wait.count())) < 0) {  // both pipes are closed
    std::this_thread::sleep_for(wait / 10);
    return false;
  }
  const auto take = [&](REPROC_STREAM stream, std::string& text) {
    std::array<std::uint8_t, 65536> buffer;
    const int size = reproc_read(child.handle(), stream, buffer.data(), buffer.size());
    if (size > 0) text.append(reinterpret_cast<const char*>(buffer.data()), static_cast<std::size_t>(size));
    if (text.size() / 2 > limit) keep_tails(into, limit);
  };
  if ((source.events & REPROC_EVENT_OUT) != 0) take(REPROC_STREAM_OUT, into.output);
  if ((source.events & REPROC_EVENT_ERR) != 0) take(REPROC_STREAM_ERR, into.errors);
  return source.events != 0;
}

// A file in place of a pipe: a child that does not read its input cannot block us.
auto input_file(std::string_view input) {
  const auto close = [](std::FILE* file) { std::fclose(file); };
  std::unique_ptr<std::FILE, decltype(close)> file(std::tmpfile(), close);
  if (!file || std::fwrite(input.data(), 1, input.size(), file.get()) != input.size() ||
      std::fseek(file.get(), 0, SEEK_SET) != 0) {
    fail(ErrorKind::transient, "cannot write a temporary file: check the free space in /tmp");
  }
  return file;
}

struct RunUnderWay {
  RunUnderWay() { ++runs_under_way; }
  RunUnderWay(const RunUnderWay&) = delete;
  RunUnderWay& operator=(const RunUnderWay&) = delete;
  ~RunUnderWay() { --runs_under_way; }
};

void fail_if_interrupted() {
  if (got_signal) fail(ErrorKind::transient, "interrupted by a signal; run the command again to go on");
}

}  // namespace

bool interrupted() { return got_signal; }

Finished run(const Command& command) {
  const RunUnderWay counted;
  fail_if_interrupted();
  const auto input = input_file(command.input);
  reproc_options options{};
  options.redirect.in.file = input.get();
  options.redirect.err.type = command.merge_errors ? REPROC_REDIRECT_STDOUT : REPROC_REDIRECT_PIPE;
  ChildGroup child(command, options, true);
  if (command.on_start) command.on_start(child.id());

  Finished finished;
  const auto deadline = SteadyClock::now() + command.timeout;
  while (!child.exit_code() && !got_signal && (!command.keep_going || command.keep_going())) {
    finished.timed_out = SteadyClock::now() >= deadline;
    if (finished.timed_out) break;
    take_output(child, child_tick, command.max_output, finished);
  }
  finished.code = child.end();
  // A pipe holds at most 1 MB. The count stops a process that left the group and still writes.
  for (int reads = 0; reads < 64; ++reads) {
    if (!take_output(child, std::chrono::milliseconds(0), command.max_output, finished)) break;
  }
  fail_if_interrupted();
  keep_tails(finished, command.max_output);
  return finished;
}

Command shell_command(std::string_view line, const Path& folder) {
  return {.arguments = {"/bin/sh", "-c", std::string(line)}, .folder = folder, .merge_errors = true};
}

struct Background::Parts {
  TempDir folder;
  Path log = folder.path() / "output";
  std::optional<ChildGroup> child;
};

Background::Background(const Command& command) : parts_(std::make_unique<Parts>()) {
  reproc_options options{};
  options.redirect.in.type = REPROC_REDIRECT_DISCARD;
  options.redirect.out.path = parts_->log.c_str();
  options.redirect.err.type = REPROC_REDIRECT_STDOUT;
  parts_->child.emplace(command, options, false);
}

Background::~Background() = default;

std::optional<int> Background::exit_code() { return parts_->child->exit_code(); }

std::string Background::output() const {
  std::ifstream log(parts_->log, std::ios::binary | std::ios::ate);
  const std::streamoff size = std::clamp<std::streamoff>(log.tellg(), 0, 1 << 20);
  std::string tail(static_cast<std::size_t>(size), '\0');
  log.seekg(-size, std::ios::cur).read(tail.data(), size);
  return tail;
}

Environment allowed_environment(const std::vector<std::string>& also) {
  constexpr std::string_view usual =
      "PATH HOME USER LOGNAME SHELL TERM TZ TMPDIR LANG LANGUAGE LC_ALL LC_CTYPE CI "
      "XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME "
      "HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy "
      "SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE "
      "CC CXX LD_LIBRARY_PATH PKG_CONFIG_PATH CMAKE_PREFIX_PATH CARGO_HOME RUSTUP_HOME GOPATH GOROOT GOCACHE "
      "GOMODCACHE JAVA_HOME GRADLE_USER_HOME ANDROID_HOME DOTNET_ROOT NODE_PATH NVM_DIR PNPM_HOME VOLTA_HOME "
      "BUN_INSTALL PYTHONPATH PYENV_ROOT VIRTUAL_ENV CONDA_PREFIX GEM_HOME GEM_PATH";
  Environment environment;
  const auto pass = [&](std::string_view name) {
    if (auto value = env(name)) environment.emplace(name, std::move(*value));
  };
  for (const auto name : text::split(usual, ' ')) pass(name);
  for (const auto& name : also) pass(name);
  return environment;
}

std::optional<Path> find_program(std::string_view name) {
  const auto runs = [](const Path& path) {
    std::error_code ignored;
    return is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
  };
  if (text::contains(name, "/")) return runs(name) ? std::optional(absolute(Path(name))) : std::nullopt;
  const auto folders = env("PATH").value_or("/usr/bin:/bin");
  // A relative folder would let the checkout supply the program.
  for (const auto folder : text::split(folders, ':')) {
    if (folder.starts_with('/') && runs(Path(folder) / name)) return Path(folder) / name;
  }
  return std::nullopt;
}

}  // namespace cs::sys
