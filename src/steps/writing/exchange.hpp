// The files that pass between the three jobs: a brief from the claim to `work`, and a result from
// `work` to `publish`. The jobs' outputs carry their digests, which no other job of the run can alter.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/work.hpp"
#include "steps/review_change.hpp"

namespace cs::steps {

// Under RUNNER_TEMP in Actions, else in the user's cache.
enum class WorkFile { brief, source, result };
sys::Path work_file(const std::string& lease, WorkFile kind);

struct Brief {
  std::vector<Sha> commits;
  std::string prompt;                   // for writing
  std::string model;                    // in place of the writer's own
  std::optional<ReviewRequest> review;  // for a review
};
std::string encode_brief(const Brief& brief);
Brief decode_brief(std::string_view text, const git::Repository& objects);

struct WorkResult {
  std::string lease;
  std::optional<WorkOutcome> problem;
  std::string detail;
  double cost_usd = 0;
  std::vector<git::FileEdit> edits;
  std::optional<Review> review;
};
inline constexpr std::size_t max_result_bytes = 32 << 20;
std::string encode_result(const WorkResult& result);
// An agent had the run of the machine that wrote this. Throws Error(conflict) for anything malformed.
WorkResult decode_result(std::string_view text);

// The file, checked against COUNTERSIGN_DIGEST where that is set. Nothing where it is missing.
std::optional<std::string> read_work_file(const std::string& lease, WorkFile kind);

}  // namespace cs::steps
