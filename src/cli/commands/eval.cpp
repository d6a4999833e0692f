#include "steps/eval.hpp"

#include <algorithm>

#include "agents/reach.hpp"
#include "cli/command.hpp"
#include "codec/eval.hpp"
#include "core/text.hpp"
#include "review/accuracy.hpp"
#include "steps/session.hpp"
#include "sys/console.hpp"

namespace cs::cli {
namespace {

constexpr int usual_eval_cases = 20;
constexpr double usual_eval_cost = 5;

std::string accuracy_heading() { return fmt::format("{:<26} {:>18} {:>18}", "", "precision", "recall"); }

std::string accuracy_row(std::string_view label, const Accuracy& accuracy) {
  const auto cell = [](std::optional<double> ratio, std::size_t part, std::size_t whole) {
    return ratio ? fmt::format("{:.3f} ({}/{})", *ratio, part, whole) : "-";
  };
  return fmt::format("{:<26} {:>18} {:>18}", label, cell(accuracy.precision(), accuracy.right, accuracy.reported),
                     cell(accuracy.recall(), accuracy.found, accuracy.known));
}

json::Value accuracy_json(const Accuracy& accuracy) {
  return json::object({{"precision", accuracy.precision()},
                       {"recall", accuracy.recall()},
                       {"reported", accuracy.reported},
                       {"right", accuracy.right},
                       {"known", accuracy.known},
                       {"found", accuracy.found}});
}

Exit eval_replay(const Arguments& arguments, const std::string& file) {
  const auto pulls = parse_recorded_findings(sys::read_file(file), file);
  const auto totals = review::replay(pulls);
  auto text = fmt::format("{}\n{}", text::count(pulls.size(), "pull request"), accuracy_heading());
  auto result = json::object({{"pull_requests", pulls.size()}});
  const auto add = [&](std::string_view key, std::string_view label, const Accuracy& accuracy) {
    text += "\n" + accuracy_row(label, accuracy);
    result.set(key, accuracy_json(accuracy));
  };
  add("matching", "matching", totals.matching);
  add("merging", "  merged one to one", totals.merging);
  add("one_reviewer", "one reviewer", totals.one_reviewer);
  add("union", "union of two", totals.either);
  add("agreed", "agreed by two", totals.agreed);
  arguments.print(text, result);
  return Exit::done;
}

Exit eval_from_history(const Arguments& arguments) {
  const auto file = arguments.operands.empty() ? std::nullopt : std::optional(arguments.operands.front());
  if (file && std::filesystem::exists(*file)) {
    fail(ErrorKind::invalid, "{} exists; remove it, or name another file", *file);
  }
  const auto repository = git::Repository::open(".");
  const auto tip = repository.resolve("HEAD");
  const auto limit = static_cast<std::size_t>(arguments.positive("limit").value_or(usual_eval_cases));
  const auto cases = tip ? steps::cases_from_history(repository, *tip, limit) : std::vector<EvalCase>();
  if (cases.empty()) {
    sys::progress("No commit before HEAD is a small bug fix. In a shallow clone, run git fetch --unshallow first.");
    return Exit::no;
  }
  const auto list = eval_cases_json(cases);
  if (!file) {
    sys::print_json(list.pretty());
    return Exit::done;
  }
  if (!arguments.dry_run()) sys::write_file(*file, list.pretty());
  std::string text;
  for (const auto& item : cases) text += fmt::format("{}  {}\n", item.name, item.defects.front().text);
  arguments.print(fmt::format("{0}\n{1} {2} to {3}. Remove any that is no bug, then run: countersign eval {3}", text,
                              arguments.dry_run() ? "Would write" : "Wrote", text::count(cases.size(), "case"), *file),
                  list);
  return Exit::done;
}

std::string evaluation_text(const steps::Evaluation& result, std::size_t cases) {
  auto text = fmt::format("{} of {} scored; {} spent now.", result.scored, text::count(cases, "case"),
                          text::dollars(result.spent_usd));
  if (result.scored > 0) {
    text += fmt::format("\n{} {:>8} {:>9}", accuracy_heading(), "cost", "seconds");
    for (const auto& lineup : result.lineups) {
      text += fmt::format("\n{} {:>8} {:>9.1f}", accuracy_row(lineup.label(), lineup.accuracy),
                          text::dollars(lineup.cost_usd), lineup.seconds);
    }
  }
  for (const auto& problem : result.problems) text += "\n" + problem;
  if (result.scored == cases) return text;
  return fmt::format("{}\nThe rest will cost about {} before debates. Finished reviews are not bought again.", text,
                     text::dollars(result.estimated_usd));
}

json::Value lineup_json(const steps::Lineup& lineup) {
  auto entry = accuracy_json(lineup.accuracy);
  entry.set("reviewers", json::array_of(lineup.reviewers, [](const AgentConfig& agent) { return agent.name; }));
  entry.set("models", json::array_of(lineup.reviewers, agents::model_of));
  entry.set("cost_usd", lineup.cost_usd).set("seconds", lineup.seconds);
  return entry;
}

Exit eval_cases(const Arguments& arguments, const sys::Path& file) {
  const auto cases = parse_eval_cases(sys::read_file(file), file.string());
  steps::EvalOptions options{.folder = absolute(file).parent_path(),
                             .saved = sys::Path(file).replace_extension(".results.json"),
                             .max_cost = arguments.dollars("max-cost").value_or(usual_eval_cost),
                             .dry_run = arguments.dry_run()};
  for (const auto& given : arguments.all("reviewer")) {
    const auto name = parse_agent(given);
    if (std::count(options.reviewers.begin(), options.reviewers.end(), name) == 0) options.reviewers.push_back(name);
  }
  const auto checkout = git::Repository::find(".");
  const auto result = steps::evaluate(checkout ? steps::checkout_config(*checkout) : Config(), cases, options);
  arguments.print(evaluation_text(result, cases.size()),
                  json::object({{"cases", cases.size()},
                                {"scored", result.scored},
                                {"spent_usd", result.spent_usd},
                                {"estimated_usd", result.estimated_usd},
                                {"lineups", json::array_of(result.lineups, lineup_json)},
                                {"problems", result.problems}}));
  return result.scored == cases.size() || arguments.dry_run() ? Exit::done : Exit::unfinished;
}

Exit run_eval(const Arguments& arguments) {
  const auto recorded = arguments.text("replay");
  const bool from_history = arguments.has("from-history");
  const bool reviews = !from_history && !arguments.operands.empty();
  if (int{recorded.has_value()} + int{from_history} + int{reviews} != 1) {
    fail(ErrorKind::invalid, "give one of: eval CASES, eval --from-history [CASES], eval --replay FILE");
  }
  if (arguments.has("limit") && !from_history) fail(ErrorKind::invalid, "--limit goes with --from-history");
  if ((arguments.has("reviewer") || arguments.has("max-cost")) && !reviews) {
    fail(ErrorKind::invalid, "--reviewer and --max-cost go with eval CASES, which is what calls the reviewers");
  }
  if (recorded) return eval_replay(arguments, *recorded);
  return from_history ? eval_from_history(arguments) : eval_cases(arguments, arguments.operands.front());
}

}  // namespace

void add_eval(CommandTable& table) {
  table.push_back({.name = "eval",
                   .summary = "Measure reviewers on changes with known defects",
                   .operands = {"[CASES]"},
                   .options = {{"from-history", "", "Write CASES by reversing this repository's small bug fixes"},
                               {"limit", "N", "With --from-history: how many cases (default: 20)"},
                               {"reviewer", "NAME", "An agent to measure (default: the configured reviewers)", true},
                               {"max-cost", "USD", "The most that this run may spend (default: 5)"},
                               {"replay", "FILE", "Measure matching on recorded findings; calls no model"}},
                   .writes = true,
                   .example = "countersign eval --from-history cases.json && countersign eval cases.json",
                   .run = run_eval});
}

}  // namespace cs::cli
