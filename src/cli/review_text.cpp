#include "cli/review_text.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "sys/console.hpp"

namespace cs::cli {
namespace {

constexpr std::size_t most_exclusions_printed = 20;

std::string with_margin(std::string_view words, std::string_view margin) {
  std::string out;
  for (const std::string_view line : text::lines(words))
    out += line.empty() ? "\n" : fmt::format("{}{}\n", margin, line);
  return out;
}

std::string finding_heading(const Finding& finding) {
  const std::string place = finding.line > 0 ? fmt::format("{}:{}", finding.path, finding.line) : finding.path;
  std::string label(name_of(finding.severity));
  if (finding.status != FindingStatus::standing) label = fmt::format("{} {}", name_of(finding.status), label);
  const auto colour = blocks(finding) ? sys::Style::red : is_open(finding) ? sys::Style::yellow : sys::Style::dim;
  std::vector<std::string> raisers;
  raisers.reserve(finding.raised_by.size());
  for (const AgentName& name : finding.raised_by) raisers.push_back(name.str());
  const std::string origin =
      fmt::format("[{}, {}]", finding.id, raisers.empty() ? "countersign" : text::join(raisers, " and "));
  return fmt::format("{}: {}: {} {}\n", sys::styled(sys::Style::bold, text::replace_all(place, "\n", "\\n")),
                     sys::styled(colour, label), finding.title, sys::styled(sys::Style::dim, origin));
}

std::string finding_text(const Finding& finding) {
  std::string out = finding_heading(finding);
  if (!is_open(finding)) return out;
  int number = finding.line;
  for (const std::string_view line : text::lines(finding.line > 0 ? std::string_view(finding.code) : "")) {
    out += fmt::format("{} {}\n", sys::styled(sys::Style::dim, fmt::format("{:>6} |", number++)), line);
  }
  out += with_margin(finding.body, "  ");
  if (finding.suggestion) out += "  Suggested:\n" + with_margin(*finding.suggestion, "       + ");
  for (const Argument& argument : finding.debate) {
    out += with_margin(fmt::format("{}: {}", argument.by, argument.text), "  ");
  }
  return out;
}

std::string verdict_line(const Review& review) {
  const Coverage& coverage = review.coverage;
  const auto blockers = std::count_if(review.findings.begin(), review.findings.end(), blocks);
  const auto colour = review.verdict == Verdict::approve ? sys::Style::green : sys::Style::red;
  return fmt::format("{} at {}: {}; {} of {} reviewed{}; {}, {}\n", sys::styled(colour, name_of(review.verdict)),
                     short_sha(review.head), text::count(blockers, "blocker"), coverage.reviewed,
                     text::count(coverage.files, "file"),
                     coverage.carried > 0 ? fmt::format(" ({} unchanged since the last review)", coverage.carried) : "",
                     text::count(review.usage.requests, "request"), text::dollars(review.usage.cost_usd));
}

std::string exclusions_and_notes(const Review& review) {
  std::string out;
  const auto& excluded = review.coverage.excluded;
  for (std::size_t i = 0; i < std::min(excluded.size(), most_exclusions_printed); ++i) {
    out += fmt::format("Not reviewed: {} ({})\n", text::one_line(excluded[i].path), excluded[i].reason);
  }
  if (excluded.size() > most_exclusions_printed) {
    out += fmt::format("Not reviewed: {} more, which --format json lists\n", excluded.size() - most_exclusions_printed);
  }
  for (const std::string& note : review.notes) out += note + "\n";
  return out;
}

}  // namespace

std::string review_text(const Review& review) {
  std::string out;
  for (const Finding& finding : review.findings) out += finding_text(finding) + "\n";
  return out + exclusions_and_notes(review) + verdict_line(review);
}

std::string plan_text(const steps::ReviewPlan& plan) {
  const Coverage& coverage = plan.outline.coverage;
  std::string out = exclusions_and_notes(plan.outline);
  if (plan.refusal) return out + "Would refuse. " + *plan.refusal;
  for (const ReviewerRun& run : plan.outline.reviewers) out += fmt::format("Reviewer: {} {}\n", run.agent, run.model);
  return out + fmt::format("Would review {} of {} in {}, for about {} (the cap is {}).",
                           coverage.files - coverage.carried - static_cast<int>(coverage.excluded.size()),
                           text::count(coverage.files, "file"), text::count(plan.questions, "request"),
                           text::dollars(plan.estimated_usd), text::dollars(plan.max_cost));
}

}  // namespace cs::cli
