// The `outbox` member of state.json.
#pragma once

#include "codec/json.hpp"
#include "core/outbox.hpp"

namespace cs {

Outbox read_outbox(const json::View& view);  // an absent view is an empty outbox
json::Value outbox_json(const Outbox& outbox);

// A notice as the file channel and `notify --format json` give it.
json::Value notice_json(const Notice& notice);

}  // namespace cs
