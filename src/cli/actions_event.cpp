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
  return {*name, json::Document(sys::read_file(*path), *path, ErrorKind::invalid)};
}

}  // namespace cs::cli
