#include "steps/feedback.hpp"

#include <algorithm>

#include "core/signature.hpp"
#include "core/text.hpp"
#include "github/pull_details.hpp"
#include "github/runs.hpp"
#include "store/state_store.hpp"
#include "sys/parallel.hpp"

namespace cs::steps {
namespace {

// A failed matrix says one thing many times, and each token is paid for.
constexpr std::size_t logs_for_rework = 5;
constexpr std::size_t log_end_bytes = 6000;

std::string relevant_part(const github::FailureEvidence& evidence, const Check& check) {
  std::vector<std::string> parts{text::clip(check.summary, 2000), text::clip(evidence.annotations, 2000)};
  const std::string_view log = evidence.log;
  if (log.size() > log_end_bytes) {
    const auto end = log.substr(log.size() - log_end_bytes);
    parts.push_back(error_lines(log) + "\n[...]");
    parts.emplace_back(end.substr(std::min(end.find('\n'), std::size_t(200))));
  } else {
    parts.emplace_back(log);
  }
  std::erase(parts, "");
  return parts.empty() ? "It failed and left no log." : text::join(parts, "\n");
}

}  // namespace

Feedback gather_feedback(Session& session, const Pull& pull) {
  Feedback feedback;
  if (const auto* receipt = current_receipt(pull, session.policy(pull.subject.repo))) {
    feedback.findings = receipt->review.findings;
  }
  const auto requests = rework_requests(pull, session.store().read());
  for (const auto& request : requests) {
    feedback.remarks.push_back({request.by, request.text.empty() ? "Rework this." : request.text});
  }
  // A writer who sends a dispute back for rework has sided with the finding.
  for (auto& finding : feedback.findings) {
    if (!requests.empty() && finding.status == FindingStatus::disputed) finding.status = FindingStatus::standing;
  }

  std::vector<Check> failed;
  std::ranges::copy_if(pull.checks, std::back_inserter(failed),
                       [](const Check& check) { return check.result == CheckResult::failed; });
  for (const auto& check : failed) feedback.checks.push_back({check.name, "It failed too."});
  std::vector<Remark> inline_remarks;
  sys::together({[&] { inline_remarks = github::open_remarks(session.github(), pull.subject); },
                 [&] {
                   sys::parallel_for(std::min(failed.size(), logs_for_rework), logs_for_rework, [&](std::size_t i) {
                     const auto evidence = github::failure_evidence(session.github(), pull.subject.repo, failed[i]);
                     feedback.checks[i].log = relevant_part(evidence, failed[i]);
                   });
                 }});
  feedback.remarks.insert(feedback.remarks.end(), inline_remarks.begin(), inline_remarks.end());
  return feedback;
}

}  // namespace cs::steps
