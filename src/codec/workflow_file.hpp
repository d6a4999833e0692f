// The little that `init` needs to read from, and write into, an Actions workflow.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cs {

struct WorkflowOutline {
  std::string name;    // empty where it has none
  bool is_ci = false;  // it runs for pull requests, or for pushes that may be to their branches
};
WorkflowOutline outline_workflow(std::string_view yaml);

// A YAML list for `workflow_run.workflows`, whose entries GitHub reads as patterns.
std::string workflow_name_list(const std::vector<std::string>& names);

}  // namespace cs
