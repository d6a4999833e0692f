#include "cli/command.hpp"
#include "report/comparison.hpp"
#include "steps/pair.hpp"

namespace cs::cli {
namespace {

json::Value contender_json(const Contender& side) {
  if (side.pull == 0) return json::object({{"agent", side.agent}, {"pr", json::Value()}});
  return json::object({{"agent", side.agent},
                       {"pr", side.pull},
                       {"head", side.head},
                       {"phase", side.phase},
                       {"ci", side.ci},
                       {"verdict", side.verdict},
                       {"blockers", side.blockers},
                       {"warnings", side.warnings},
                       {"files", side.size.files},
                       {"added", side.size.added},
                       {"removed", side.size.removed},
                       {"rework_rounds", side.rework_rounds},
                       {"cost_usd", side.cost_usd}});
}

Exit run_compare(const Arguments& arguments) {
  const auto issue = arguments.positive("issue");
  if (!issue) fail(ErrorKind::invalid, "Pass --issue N, the number of an issue labelled dual-review.");
  steps::Session session(arguments.repo(), true);
  const auto comparison = steps::compare_pair(session, {arguments.product().value_or(session.home()), *issue});
  arguments.print(report::comparison_table(comparison),
                  json::object({{"issue", comparison.issue},
                                {"winner", comparison.winner == 0 ? json::Value() : comparison.winner},
                                {"reasons", comparison.reasons},
                                {"pulls", json::array_of(comparison.sides, contender_json)}}));
  return comparison.winner == 0 ? Exit::no : Exit::done;
}

}  // namespace

void add_compare(CommandTable& table) {
  table.push_back({.name = "compare",
                   .summary = "Set the two pull requests of a dual-review issue side by side",
                   .options = {{"issue", "N", "The issue"}, product_option(), repo_option()},
                   .example = "countersign compare --issue 42",
                   .run = run_compare});
}

}  // namespace cs::cli
