// Which facts have been counted, in bounded space: the latest 5,000 by id, and older ones by time.
#pragma once

#include <optional>
#include <string_view>

#include "core/state.hpp"

namespace cs {

// `at` is when the fact happened. Without it, a fact is known only while its id is kept.
bool was_seen(const SeenFacts& seen, std::string_view id, std::optional<Time> at);

// False, with no change, for a repeat.
bool note_fact(SeenFacts& seen, std::string_view id, std::optional<Time> at, Time now);

}  // namespace cs
