// How `step`, `reconcile` and `explain` show where pull requests stand.
#pragma once

#include "cli/command.hpp"
#include "steps/pass.hpp"

namespace cs::cli {

json::Value standing_json(const steps::Standing& standing);

// Prints the report after `heading` and the members of `result`, and writes the step summary.
Exit print_pass(const Arguments& arguments, const steps::PassReport& report, const std::string& heading,
                json::Value result);

}  // namespace cs::cli
