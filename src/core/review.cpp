#include "core/review.hpp"

#include <algorithm>
#include <tuple>

#include "core/text.hpp"

namespace cs {

bool is_open(const Finding& finding) {
  return finding.status == FindingStatus::standing || finding.status == FindingStatus::disputed;
}

bool blocks(const Finding& finding) { return finding.severity == Severity::blocker && is_open(finding); }

void sort_findings(std::vector<Finding>& findings) {
  const auto rank = [](const Finding& finding) {
    return std::tuple(!is_open(finding), finding.severity, finding.status, std::string_view(finding.path),
                      finding.line);
  };
  std::stable_sort(findings.begin(), findings.end(),
                   [&](const Finding& a, const Finding& b) { return rank(a) < rank(b); });
}

Verdict verdict_of(const std::vector<Finding>& findings) {
  Verdict verdict = Verdict::approve;
  for (const Finding& finding : findings) {
    if (!blocks(finding)) continue;
    if (finding.status == FindingStatus::standing) return Verdict::request_changes;
    verdict = Verdict::disputed;
  }
  return verdict;
}

Review with_dismissals(Review review, const std::vector<Dismissal>& dismissals) {
  for (Finding& finding : review.findings) {
    for (const Dismissal& dismissal : dismissals) {
      if (!is_open(finding) || !text::iequals(dismissal.finding, finding.id)) continue;
      finding.status = FindingStatus::dismissed;
      finding.dismissed_by = dismissal.by;
      finding.dismissal_reason = dismissal.reason;
    }
  }
  sort_findings(review.findings);
  if (review.verdict != Verdict::incomplete) review.verdict = verdict_of(review.findings);
  return review;
}

bool is_independent(const std::vector<AgentName>& authors, const std::vector<AgentName>& reviewers) {
  const auto has_other_reviewer = [&](const AgentName& author) {
    return std::any_of(reviewers.begin(), reviewers.end(), [&](const AgentName& name) { return name != author; });
  };
  return !reviewers.empty() && std::all_of(authors.begin(), authors.end(), has_other_reviewer);
}

}  // namespace cs
