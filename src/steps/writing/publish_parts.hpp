// The two kinds of result that `publish` takes. Each settles the lease.
#pragma once

#include "steps/publish.hpp"
#include "steps/writing/orders.hpp"

namespace cs::steps {

PublishReport publish_change(Session& session, const HeldOrder& order, const WorkResult& result);
PublishReport publish_review(Session& session, const HeldOrder& order, const WorkResult& result);

}  // namespace cs::steps
