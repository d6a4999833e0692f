// The files of `eval`. Each reader throws Error(invalid), starting with `name`.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "codec/json.hpp"
#include "core/eval.hpp"

namespace cs {

std::vector<RecordedPull> parse_recorded_findings(std::string_view text, const std::string& name);

std::vector<EvalCase> parse_eval_cases(std::string_view text, const std::string& name);
json::Value eval_cases_json(const std::vector<EvalCase>& cases);

using EvalRuns = std::map<std::string, EvalRun>;  // by a hash of the change, the reviewers and the policy
EvalRuns parse_eval_runs(std::string_view text, const std::string& name);
json::Value eval_runs_json(const EvalRuns& runs);

}  // namespace cs
