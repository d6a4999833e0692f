// What an agent's change may not do.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sys/git/repository.hpp"

namespace cs::steps {

// Why these edits to `base` must not be published: an unsafe or protected path, a link that leaves
// the tree, a submodule, or a secret's value.
std::optional<std::string> patch_refusal(const git::Repository& objects, const Sha& base,
                                         const std::vector<git::FileEdit>& edits,
                                         const std::vector<std::string>& protect);

}  // namespace cs::steps
