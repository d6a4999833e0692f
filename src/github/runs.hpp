// Actions runs and the evidence of their failures.
#pragma once

#include <string>

#include "core/pull.hpp"
#include "core/state.hpp"
#include "github/client.hpp"

namespace cs::github {

// True only where GitHub says that this attempt has completed.
bool run_has_ended(Client& client, const RepoName& repo, const RunId& run);

// Each part is empty where GitHub has none, or no longer has it.
struct FailureEvidence {
  std::string log;          // up to 64 KiB that end at the job's last error, without timestamps
  std::string annotations;  // the failures, one "path:line: message" each
};
// No request for a commit status, whose `summary` is all there is.
FailureEvidence failure_evidence(Client& client, const RepoName& repo, const Check& check);

}  // namespace cs::github
