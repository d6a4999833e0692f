#include "cli/actions_event.hpp"

#include "sys/env.hpp"
#include "sys/files.hpp"

namespace cs::cli {

ActionsEvent actions_event() {
  const auto name = sys::env("GITHUB_EVENT_NAME");
  const auto path = sys::env("GITHUB_EVENT_PATH");
  if (!name || !path) {
    fail(ErrorKind::invalid,
         "This needs GITHUB_EVENT_NAME and GITHUB_EVENT_PATH, which Actions sets. By hand, use review or reconcile.");
  }
  constexpr std::size_t largest_event = 25 << 20;  // GitHub sends none larger
  return {*name, json::Document(sys::read_file(*path, largest_event), *path, ErrorKind::invalid)};
}

}  // namespace cs::cli
