#include "codec/review.hpp"

#include <algorithm>

#include "cli/command.hpp"
#include "cli/review_text.hpp"
#include "codec/sarif.hpp"
#include "core/text.hpp"
#include "steps/observe.hpp"
#include "steps/post_review.hpp"
#include "steps/review_branch.hpp"
#include "steps/review_pull.hpp"
#include "sys/console.hpp"

namespace cs::cli {
namespace {

Exit print_review(const Arguments& arguments, Review review) {
  review.answers.clear();
  if (arguments.format == "sarif") {
    sys::print_json(to_sarif(review).pretty());
  } else {
    arguments.print(review_text(review), to_json(review));
  }
  if (review.verdict == Verdict::incomplete) return Exit::unfinished;
  return review.verdict == Verdict::approve ? Exit::done : Exit::no;
}

Exit print_review_plan(const Arguments& arguments, const steps::ReviewPlan& plan) {
  arguments.print(plan_text(plan), to_json(plan.outline)
                                       .set("dry_run", true)
                                       .set("questions", plan.questions)
                                       .set("estimated_usd", plan.estimated_usd)
                                       .set("refusal", plan.refusal));
  return plan.refusal ? Exit::unfinished : Exit::done;
}

void refuse_options(const Arguments& arguments, std::initializer_list<const char*> options, std::string_view why) {
  for (const char* option : options) {
    if (arguments.has(option)) fail(ErrorKind::invalid, "--{} {}", option, why);
  }
}

Dismissal local_dismissal(const std::vector<Review>& earlier, std::string_view typed) {
  const std::string_view id = text::trim(typed);
  for (const Review& review : earlier) {
    for (const Finding& finding : review.findings) {
      if (text::iequals(finding.id, id)) return {finding.id, "--dismiss", ""};
    }
  }
  fail(ErrorKind::invalid, "No review of this branch has a finding {}. Ids are in brackets after each title.", id);
}

Exit review_checkout(const Arguments& arguments) {
  refuse_options(arguments, {"repo", "product"}, "goes with --pr N. Without it, the checkout is reviewed.");
  const auto checkout = git::Repository::open(".");
  const Config config = steps::checkout_config(checkout);
  steps::ReviewRequest request = steps::branch_request(checkout, config, arguments.text("base"));
  request.full = arguments.has("full");
  request.max_cost = arguments.dollars("max-cost");
  for (const std::string& name : arguments.all("author"))
    request.authors.push_back(config.agent(parse_agent(name)).name);
  for (const std::string& id : arguments.all("dismiss"))
    request.dismissals.push_back(local_dismissal(request.earlier, id));

  const steps::ReviewPlan plan = steps::plan_review(config, request);
  if (arguments.dry_run()) return print_review_plan(arguments, plan);
  Review review = steps::run_review(plan);
  steps::remember_branch_review(checkout, std::move(request.earlier), review);
  return print_review(arguments, std::move(review));
}

Exit review_pull_request(const Arguments& arguments, int number) {
  refuse_options(arguments, {"base", "author", "dismiss"},
                 "is for a local review. A pull request has its own base and authors, and takes /dismiss comments.");
  steps::Session session(arguments.repo(), arguments.dry_run());
  const auto product = arguments.product();
  const Pull pull =
      steps::observe_whole(session, steps::observe(session, {product ? *product : session.home(), number}));
  if (pull.state != PullState::open) fail(ErrorKind::invalid, "{} is no longer open.", pull.subject);

  const steps::ReviewOptions options{
      .full = arguments.has("full"), .max_cost = arguments.dollars("max-cost"), .by_hand = true};
  if (arguments.dry_run()) {
    return print_review_plan(arguments,
                             steps::plan_review(session.config(), steps::review_request_for(session, pull, options)));
  }
  const Receipt* current = current_receipt(pull, session.policy(pull.subject.repo));
  if (current != nullptr && !options.full && steps::decide_now(session, pull).verdict_stands) {
    // The run that posted it may have been killed before it set the status.
    steps::follow_receipt(session.github(), pull, *current);
    sys::progress("This commit has its review already ({}). --full asks for another.", current->url);
    Review review = with_dismissals(current->review, dismissals_of(pull));
    review.usage = {};
    return print_review(arguments, std::move(review));
  }

  const steps::ReviewOutcome outcome = steps::review_pull(session, pull, options);
  if (!outcome.review) fail(ErrorKind::conflict, "{} was not reviewed. {}", pull.subject, outcome.instead.reason);
  if (outcome.receipt) sys::progress("Posted {}", outcome.receipt->url);
  const Exit exit = print_review(arguments, *outcome.review);
  return outcome.receipt ? exit : Exit::unfinished;
}

Exit run_review_command(const Arguments& arguments) {
  if (arguments.dry_run() && arguments.format == "sarif") {
    fail(ErrorKind::invalid, "A dry run has no findings to write as SARIF. Use --format text or json.");
  }
  const auto number = arguments.positive("pr");
  return number ? review_pull_request(arguments, *number) : review_checkout(arguments);
}

}  // namespace

void add_review(CommandTable& table) {
  table.push_back(
      {.name = "review",
       .summary = "Cross-review the commits on this branch, or a pull request",
       .options = {{"base", "REF", "Review HEAD against its merge base with REF (default: the default branch)"},
                   {"pr", "N", "Review this pull request and post the result"},
                   {"max-cost", "USD", "Refuse a review that would cost more (default: review.max_cost, 5)"},
                   {"full", "", "Read everything again, also what an earlier review covers"},
                   {"author", "AGENT", "The agent that wrote the branch; it cannot be the only reviewer", true},
                   {"dismiss", "ID", "Dismiss a finding of this branch's last review", true},
                   repo_option(),
                   product_option()},
       .formats = {"text", "json", "sarif"},
       .writes = true,
       .example = "countersign review --base main",
       .run = run_review_command});
}

}  // namespace cs::cli
