#include "sys/process.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <csignal>
#include <fstream>
#include <thread>

#include "core/error.hpp"

using namespace cs;

namespace {

bool comes_true(const std::function<bool()>& condition) {
  for (int tries = 0; tries < 6000 && !condition(); ++tries) std::this_thread::sleep_for(std::chrono::milliseconds(10));
  return condition();
}

bool process_ends(const std::string& pid) {
  return comes_true([&] {
    std::string stat;
    std::getline(std::ifstream("/proc/" + std::to_string(std::stoi(pid)) + "/stat"), stat);
    return stat.empty() || stat.find(") Z") != std::string::npos;
  });
}

}  // namespace

TEST_CASE("a child gets its input, folder and environment, and nothing else of ours") {
  const sys::TempDir folder;
  setenv("PLANTED_TOKEN", "dummy", 1);
  const auto finished = sys::run({.arguments = {"sh", "-c", "wc -c; pwd; echo \"[$PLANTED_TOKEN]\" >&2; exit 3"},
                                  .folder = folder.path(),
                                  .input = std::string(1 << 20, 'x')});
  CHECK(finished.code == 3);
  CHECK(finished.output == "1048576\n" + canonical(folder.path()).string() + "\n");
  CHECK(finished.errors == "[]\n");
  CHECK(prctl(PR_GET_DUMPABLE) == 0);  // closes /proc/PID/environ to all but root
  CHECK(sys::allowed_environment({"PLANTED_TOKEN"}).at("PLANTED_TOKEN") == "dummy");
}

TEST_CASE("of long output the end is kept") {
  auto command = sys::shell_command("head -c 3000000 /dev/zero; echo end >&2", {});
  command.max_output = 10;
  CHECK(sys::run(command).output == std::string(6, '\0') + "end\n");
}

TEST_CASE("the whole group ends when the child exits or its time is up") {
  const bool waits = GENERATE(false, true);
  const sys::TempDir folder;
  auto command =
      sys::shell_command(std::string("sleep 600 & echo $!; : > ready") + (waits ? "; wait" : ""), folder.path());
  command.on_start = [&](int) { CHECK(comes_true([&] { return exists(folder.path() / "ready"); })); };
  if (waits) command.timeout = Seconds(1);
  const auto finished = sys::run(command);
  CHECK(finished.timed_out == waits);
  CHECK(finished.ok() == !waits);
  CHECK(process_ends(finished.output));
}

TEST_CASE("a signal to us ends the child") {
  const int signal = GENERATE(SIGINT, SIGTERM, SIGKILL);
  const sys::TempDir folder;
  // After SIGKILL only the kernel can act, and only on the child itself.
  const auto script =
      signal == SIGKILL ? "echo $$ > p; mv p pid; exec sleep 600" : "sleep 600 & echo $! > p; mv p pid; wait";
  const int runner = fork();
  if (runner == 0) {
    try {
      sys::run(sys::shell_command(script, folder.path()));
    } catch (const Error&) {
      _exit(sys::interrupted() ? 42 : 1);
    }
    _exit(0);
  }
  REQUIRE(comes_true([&] { return exists(folder.path() / "pid"); }));
  kill(runner, signal);
  int status = 0;
  waitpid(runner, &status, 0);
  if (signal != SIGKILL) CHECK(WEXITSTATUS(status) == 42);
  CHECK(process_ends(sys::read_file(folder.path() / "pid")));
}

TEST_CASE("a background child runs until it is let go") {
  std::string grandchild;
  {
    sys::Background server(sys::shell_command("sleep 600 & echo $! >&2; wait", {}));
    REQUIRE(comes_true([&] { return server.output().ends_with('\n'); }));
    CHECK_FALSE(server.exit_code());
    grandchild = server.output();
  }
  CHECK(process_ends(grandchild));

  sys::Background crashed(sys::shell_command("exit 4", {}));
  CHECK(comes_true([&] { return crashed.exit_code() == 4; }));
}

TEST_CASE("a missing program or folder is an error") {
  CHECK_THROWS_AS(sys::run({.arguments = {"no-such-program"}}), Error);
  CHECK_THROWS_AS(sys::run(sys::shell_command("true", "/no/such/folder")), Error);
}
