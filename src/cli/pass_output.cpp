#include "cli/pass_output.hpp"

#include "core/markdown.hpp"
#include "core/text.hpp"
#include "steps/claim.hpp"
#include "sys/console.hpp"

namespace cs::cli {

json::Value standing_json(const steps::Standing& standing) {
  const auto& [pull, decision] = standing;
  return json::object({{"repo", pull.subject.repo},
                       {"pr", pull.subject.number},
                       {"head", pull.head},
                       {"phase", decision.phase},
                       {"reason", decision.reason},
                       {"action", decision.action}});
}

Exit print_pass(const Arguments& arguments, const steps::PassReport& report, const std::string& heading,
                json::Value result) {
  std::vector<std::string> lines{heading};
  for (const auto& review : report.reviews) {
    lines.push_back(fmt::format("Reviewed {}: {}, for {}.", short_sha(review.head), name_of(review.verdict),
                                text::dollars(review.usage.cost_usd)));
  }
  lines.insert(lines.end(), report.notes.begin(), report.notes.end());
  for (const auto& [pull, decision] : report.pulls) {
    lines.push_back(fmt::format("{} {}: {}", pull.subject, name_of(decision.phase), decision.reason));
  }
  for (const auto& failure : report.failures) sys::progress("countersign: {}", failure);

  if (!arguments.dry_run()) {
    std::string summary;
    for (const auto& line : lines) summary += "- " + markdown::escape(line) + "\n";
    for (const auto& failure : report.failures) summary += "- **Unfinished:** " + markdown::escape(failure) + "\n";
    sys::add_step_summary(summary);
  }
  result.set("pulls", json::array_of(report.pulls, standing_json))
      .set("work", steps::orders_to_json(report.orders))
      .set("notes", report.notes)
      .set("failures", report.failures);
  arguments.print(text::join(lines, "\n"), result);
  return report.failures.empty() ? Exit::done : Exit::unfinished;
}

}  // namespace cs::cli
