#include "sys/this_process.hpp"

#include <unistd.h>

#include "core/text.hpp"
#include "sys/crypto.hpp"
#include "sys/process_group.hpp"

namespace cs::sys {
namespace {

std::string machine_prefix() { return sha256_hex(host_name()).substr(0, 12) + ":"; }

}  // namespace

std::string process_name() { return machine_prefix() + std::to_string(getpid()); }

bool process_has_ended(std::string_view name) {
  const std::string prefix = machine_prefix();
  if (!name.starts_with(prefix)) return false;
  const auto pid = text::to_integer(name.substr(prefix.size()));
  return pid && !process_runs(static_cast<int>(*pid));
}

}  // namespace cs::sys
