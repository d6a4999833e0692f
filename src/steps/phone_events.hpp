// What `step` calls for orders and chat. Each checks who is asking, acts once however often the
// event is delivered, and leaves the pipeline's next move to the caller.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "codec/json.hpp"
#include "steps/session.hpp"

namespace cs::steps {

struct FollowUp {
  std::string outcome;           // one line for the log and the step summary
  std::optional<Subject> pull;   // a command was posted here: advance it
  std::optional<Subject> issue;  // an order became this issue: route it
};

// `issues`, action `labeled`, label `nl-order`.
FollowUp on_order_label(Session& session, const Subject& issue);

// `repository_dispatch` of the types `nl-order-process` and `telegram-update`.
FollowUp on_order_dispatch(Session& session, const json::View& client_payload);
FollowUp on_telegram_dispatch(Session& session, const json::View& client_payload);

// Takes up what jobs that died were asked for. An order is placed. A chat command is only reported, so
// that the person can give it again: it may be out of date, and the state alone authorises no merge.
std::vector<FollowUp> finish_abandoned(Session& session);

}  // namespace cs::steps
