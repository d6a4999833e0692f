// The record that makes a press, a chat command or an order act once, across repeats and crashes.
#pragma once

#include <functional>
#include <string>

#include "core/outbox.hpp"

namespace cs {

enum class Turn {
  first,
  again,  // an earlier attempt did not finish, and may have acted
  done,
  busy,      // another process is at it
  given_up,  // it failed too often, and from now on counts as done
};

struct Wish {
  std::string key;       // shared by a double press
  std::string delivery;  // of this update or event alone
  std::optional<Errand> errand;
};

// `has_ended` tells whether an earlier holder is known to be gone; else it is given ten minutes.
Turn begin_wish(Outbox& outbox, const Wish& wish, const std::string& holder,
                const std::function<bool(const std::string&)>& has_ended, Time now);

// Where nothing was changed only this delivery is done, so a new press of the button may try again.
void end_wish(Outbox& outbox, const Wish& wish, bool acted);

}  // namespace cs
