#pragma once

#include "core/pull.hpp"
#include "github/client.hpp"

namespace cs::github {

// Whether the latest verdict of someone with write access is an approval of the head.
bool has_writers_approval(Client& client, const Pull& pull);

}  // namespace cs::github
