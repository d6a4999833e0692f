// What the state remembers about notices: those still to send, and those sent.
#pragma once

namespace cs {

struct Outbox {};

}  // namespace cs
