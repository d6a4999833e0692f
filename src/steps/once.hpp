// core/inbox.hpp on the session's state, with this process or Actions run as the holder.
#pragma once

#include "core/inbox.hpp"
#include "steps/session.hpp"

namespace cs::steps {

std::string own_holder(const Session& session);
bool holder_has_ended(Session& session, const std::string& holder);  // false where that cannot be known

Turn begin_once(Session& session, const Wish& wish);
void end_once(Session& session, const Wish& wish, bool acted);

// A key for a Wish and for the markers of what it posts.
std::string wish_key(std::string_view kind, std::string_view identity);

}  // namespace cs::steps
