// The real act, actionlint and zizmor, offline.
#pragma once

#include "support/world.hpp"

namespace rig {

inline const std::string pinned_action = "acme/countersign@" + std::string(40, 'a');
Files pinned_workflows();  // the shipped ones, naming `pinned_action`

Result run_tool(const Sandbox& box, const std::string& name, Args args);  // in `box.cwd`

// Runs one workflow of the checkout at `world.cwd` on this machine, with the secrets in `world.env`.
// `pinned_action` is this tree's action.yml; GitHub's own actions do nothing, so no artifact passes between jobs.
Result act(World& world, const standin::gh::Event& event, const std::string& workflow);

}  // namespace rig
