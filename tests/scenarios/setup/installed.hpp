#pragma once

#include <catch2/catch_test_macros.hpp>

#include "support/actions/real_tools.hpp"

inline const std::string ci_workflow = "name: Tests\non: [pull_request]\n";

inline rig::Result init(const rig::Sandbox& box, rig::Args flags = {}) {
  flags.insert(flags.begin(), {"init", "--action", rig::pinned_action});
  return box.run(flags);
}

// Runs init in a new clone of `repo`, and pushes what it wrote.
inline rig::Checkout install_into(rig::World& world, const standin::Hosted& repo, const rig::Args& flags = {}) {
  const auto home = std::exchange(world.repo, repo);
  auto clone = world.clone();
  world.repo = home;
  clone.write({{".github/workflows/ci.yml", ci_workflow}});
  init(world, flags).expect();
  clone.commit({}, "Add countersign");
  clone.git({"push", "-q"});
  return clone;
}
