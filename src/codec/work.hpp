// A WorkRecord as it stands in state.json.
#pragma once

#include "codec/json.hpp"
#include "core/work.hpp"

namespace cs {

json::Value work_json(const WorkRecord& work);
WorkRecord read_work(const json::View& view);  // an absent view gives an empty record

}  // namespace cs
