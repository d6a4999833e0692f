#include "sys/this_process.hpp"

#include <sys/utsname.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "core/text.hpp"
#include "sys/crypto.hpp"

namespace cs::sys {
namespace {

std::string machine_prefix() {
  utsname machine{};
  uname(&machine);
  return sha256_hex(machine.nodename).substr(0, 12) + ":";
}

}  // namespace

std::string process_name() { return machine_prefix() + std::to_string(getpid()); }

bool process_has_ended(std::string_view name) {
  const std::string prefix = machine_prefix();
  if (!name.starts_with(prefix)) return false;
  const auto pid = text::to_integer(name.substr(prefix.size()));
  return pid && *pid > 0 && kill(static_cast<pid_t>(*pid), 0) != 0 && errno == ESRCH;
}

}  // namespace cs::sys
