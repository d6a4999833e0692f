#include "review/accuracy.hpp"

#include <algorithm>
#include <set>

#include "review/matching.hpp"

namespace cs::review {
namespace {

constexpr int defect_line_slack = 3;

using IssueSet = std::set<std::size_t>;

// The matcher gets `findings` alone, never the labels.
struct LabelledReview {
  std::vector<Finding> findings;
  std::vector<IssueSet> issues;
};

LabelledReview labelled(const std::vector<RecordedFinding>& recorded) {
  LabelledReview review;
  for (const auto& finding : recorded) {
    review.findings.push_back({.body = finding.text});
    review.issues.emplace_back(finding.matches.begin(), finding.matches.end());
  }
  return review;
}

Accuracy accuracy_of_reports(const std::vector<IssueSet>& reports, std::size_t known) {
  Accuracy accuracy{.reported = reports.size(), .known = known};
  IssueSet found;
  for (const auto& issues : reports) {
    accuracy.right += issues.empty() ? 0 : 1;
    found.insert(issues.begin(), issues.end());
  }
  accuracy.found = found.size();
  return accuracy;
}

bool share_an_issue(const IssueSet& a, const IssueSet& b) {
  return std::any_of(a.begin(), a.end(), [&](std::size_t issue) { return b.contains(issue); });
}

Accuracy accuracy_of_pairs(const LabelledReview& left, const LabelledReview& right, const std::vector<Match>& pairs) {
  Accuracy accuracy;
  for (const auto& a : left.issues) {
    for (const auto& b : right.issues) accuracy.known += share_an_issue(a, b) ? 1 : 0;
  }
  for (const auto& pair : pairs) {
    const auto& a = left.issues[pair.left];
    const auto& b = right.issues[pair.right];
    if (a.empty() || b.empty()) continue;
    ++accuracy.reported;
    accuracy.right += share_an_issue(a, b) ? 1 : 0;
  }
  accuracy.found = accuracy.right;
  return accuracy;
}

void replay_pair(const LabelledReview& left, const LabelledReview& right, std::size_t known, Replay& totals) {
  const auto agreeing = agreeing_findings(left.findings, right.findings);
  const auto merged = one_to_one(agreeing);
  totals.matching += accuracy_of_pairs(left, right, agreeing);
  totals.merging += accuracy_of_pairs(left, right, merged);

  // What a review would list: the left findings, then the right ones that were not merged into them.
  auto listed = left.issues;
  std::vector<std::optional<std::size_t>> listed_at(right.issues.size());
  for (const auto& pair : merged) listed_at[pair.right] = pair.left;
  std::vector<std::size_t> place;
  for (std::size_t j = 0; j < right.issues.size(); ++j) {
    place.push_back(listed_at[j].value_or(listed.size()));
    if (!listed_at[j]) listed.emplace_back();
    listed[place.back()].insert(right.issues[j].begin(), right.issues[j].end());
  }
  totals.either += accuracy_of_reports(listed, known);

  std::set<std::size_t> by_both;
  for (const auto& pair : agreeing) by_both.insert({pair.left, place[pair.right]});
  std::vector<IssueSet> agreed;
  agreed.reserve(by_both.size());
  for (const auto index : by_both) agreed.push_back(listed[index]);
  totals.agreed += accuracy_of_reports(agreed, known);
}

bool is_at_place(const Finding& finding, const DefectPlace& place) {
  if (finding.path != place.path) return false;
  return place.line == 0 || (finding.line > 0 && finding.line - defect_line_slack <= place.end_line &&
                             std::max(finding.line, finding.end_line) >= place.line - defect_line_slack);
}

}  // namespace

Replay replay(const std::vector<RecordedPull>& pulls) {
  Replay totals;
  for (const auto& pull : pulls) {
    std::vector<LabelledReview> reviews;
    for (const auto& entry : pull.reviews) {
      auto review = labelled(entry.second);
      totals.one_reviewer += accuracy_of_reports(review.issues, pull.known_issues);
      for (const auto& earlier : reviews) replay_pair(earlier, review, pull.known_issues, totals);
      reviews.push_back(std::move(review));
    }
  }
  return totals;
}

Accuracy accuracy_of(const Review& review, const std::vector<KnownDefect>& defects) {
  auto findings = review.findings;
  std::erase_if(findings, [](const Finding& finding) {
    return finding.raised_by.empty() || finding.severity == Severity::nit || finding.status == FindingStatus::withdrawn;
  });
  std::vector<IssueSet> reports(findings.size());
  for (std::size_t defect = 0; defect < defects.size(); ++defect) {
    const auto& places = defects[defect].places;
    for (std::size_t i = 0; i < findings.size(); ++i) {
      const auto holds_it = [&](const DefectPlace& place) { return is_at_place(findings[i], place); };
      if (std::any_of(places.begin(), places.end(), holds_it)) reports[i].insert(defect);
    }
    if (!places.empty()) continue;
    const Finding described{.body = defects[defect].text};
    for (const auto& pair : agreeing_findings(findings, {&described, 1})) reports[pair.left].insert(defect);
  }
  return accuracy_of_reports(reports, defects.size());
}

}  // namespace cs::review
