#include "steps/question.hpp"

#include "core/markdown.hpp"
#include "core/text.hpp"
#include "github/comments.hpp"
#include "store/state_store.hpp"
#include "sys/clock.hpp"

namespace cs::steps {
namespace {

constexpr std::size_t blockers_in_question = 10;

std::string question_markdown(const Decision& decision, const Receipt* receipt) {
  auto body = "**Rework has stopped, and needs your decision.**\n\n" + markdown::prose(decision.reason) + "\n";
  std::size_t shown = 0;
  for (const auto& finding : receipt ? receipt->review.findings : std::vector<Finding>()) {
    if (!blocks(finding) || ++shown > blockers_in_question) continue;
    const auto reversal =
        finding.reverses.empty() ? "" : ", which would undo the fix for " + markdown::code(finding.reverses);
    body += fmt::format("\n- {} in {}: {}{}", markdown::code(finding.id), markdown::code(finding.path),
                        markdown::escape(finding.title), reversal);
  }
  return body;
}

}  // namespace

void ask_after_rework(Session& session, const Pull& pull, const Decision& decision) {
  if (decision.cause != Cause::rework_cap && decision.cause != Cause::question && decision.cause != Cause::dispute)
    return;
  const auto record = record_of(session.store().read(), pull.subject);
  const auto stop = fmt::format("question:{}:{}", record.rework_rounds, short_sha(pull.head));
  if (record.rework_rounds == 0 || record.work.asked == stop) return;

  const auto* receipt = current_receipt(pull, session.policy(pull.subject.repo));
  github::put_comment(session.github(), pull.subject, stop, question_markdown(decision, receipt));
  session.store().update(fmt::format("Note the question on {}", pull.subject),
                         [&](State& state) { touch(state, pull.subject, sys::now()).work.asked = stop; });
}

}  // namespace cs::steps
