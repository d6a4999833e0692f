// A delivery record and a QA report as JSON.
#pragma once

#include <string>
#include <string_view>

#include "codec/json.hpp"
#include "core/tickets/delivery.hpp"

namespace cs::board {

json::Value to_json(const tickets::Delivery& delivery);
tickets::Delivery parse_delivery(std::string_view content, const std::string& name);

// Throws for a report that lacks a field or contradicts itself, so that none is ever taken as a pass.
tickets::QaReport read_qa_report(const json::View& report);

}  // namespace cs::board
