// What only rework and `compare` need to know about a pull request.
#pragma once

#include <vector>

#include "core/comparison.hpp"
#include "core/work_prompt.hpp"
#include "github/client.hpp"

namespace cs::github {

// What people with write access said in the threads that are still open.
std::vector<Remark> open_remarks(Client& client, const Subject& pull);

ChangeSize change_size(Client& client, const Subject& pull);

}  // namespace cs::github
