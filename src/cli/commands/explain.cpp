#include "cli/pass_output.hpp"
#include "core/text.hpp"
#include "steps/observe.hpp"
#include "steps/record_facts.hpp"
#include "store/state_store.hpp"

namespace cs::cli {
namespace {

Exit run_explain(const Arguments& arguments) {
  arguments.required("pr");
  // In a dry session the facts count toward the decision, as in a real step, and are not stored.
  steps::Session session(arguments.repo(), true);
  const auto pull = steps::observe(session, {arguments.product().value_or(session.home()), *arguments.positive("pr")});
  steps::record_facts(session, {&pull, 1});
  const auto decision = steps::decide_now(session, pull);
  const auto* receipt = current_receipt(pull, session.policy(pull.subject.repo));
  const auto verdict = receipt == nullptr ? json::Value() : json::Value(receipt->review.verdict);
  const auto state = session.store().read();
  const auto spent = record_of(state, pull.subject).spent_usd;

  arguments.print(
      fmt::format("{} {}\n"
                  "Phase:   {}\n"
                  "Why:     {}\n"
                  "Next:    {}\n"
                  "Head:    {}, {}\n"
                  "Spent:   {}",
                  pull.subject, text::one_line(pull.title), name_of(decision.phase), decision.reason,
                  decision.action == Action::none ? "nothing for countersign to do" : name_of(decision.action),
                  short_sha(pull.head), receipt != nullptr ? name_of(receipt->review.verdict) : "no complete review",
                  text::dollars(spent)),
      standing_json({pull, decision}).set("verdict", verdict).set("spent_usd", spent));
  return Exit::done;
}

}  // namespace

void add_explain(CommandTable& table) {
  table.push_back({.name = "explain",
                   .summary = "Say where a pull request stands, why, and what happens next",
                   .options = {{"pr", "N", "The pull request"}, repo_option(), product_option()},
                   .example = "countersign explain --pr 42",
                   .run = run_explain});
}

}  // namespace cs::cli
