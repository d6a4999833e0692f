#include <algorithm>

#include "core/breaker.hpp"
#include "core/embedded.hpp"
#include "core/text.hpp"
#include "report/pull_notices.hpp"
#include "report/scores_text.hpp"
#include "report/summary.hpp"
#include "steps/chat/answer.hpp"
#include "steps/observe.hpp"
#include "store/state_store.hpp"
#include "sys/clock.hpp"

namespace cs::steps {
namespace {

constexpr std::size_t chat_list_bytes = 3000;

// Whole entries, as many as fit a message.
std::string chat_list(const std::vector<std::string>& entries) {
  std::string list;
  for (std::size_t shown = 0; shown < entries.size(); ++shown) {
    if (list.size() + entries[shown].size() > chat_list_bytes) {
      return list + fmt::format("…and {} more.\n", entries.size() - shown);
    }
    list += entries[shown] + "\n";
  }
  return list;
}

std::vector<std::string> agents_and_spend(const State& state, const Config& config) {
  const Time now = sys::now();
  const auto today = state.days.find(format_day(now));
  std::vector<std::string> lines{fmt::format("Spent today: {} of {}",
                                             text::dollars(today == state.days.end() ? 0 : today->second.spent_usd),
                                             text::dollars(config.budget.per_day))};
  for (const AgentConfig& agent : config.agents) {
    lines.push_back(why_not_writing(state, agent.name, now).value_or(fmt::format("{} is ready.", agent.name)));
  }
  return lines;
}

Notice survey_reply(Session& session, ChatVerb verb) {
  const Survey survey = observe_all(session, session.served());
  const State state = session.store().read();
  std::vector<std::string> open;
  std::vector<std::string> waiting;
  bool sees_reviews = true;
  for (const Pull& pull : survey.pulls) {
    if (pull.state != PullState::open) continue;
    sees_reviews = sees_reviews && sees_recorded_review(session, pull);
    const Decision decision = decide(pull, state, session.policy(pull.subject.repo), sys::now());
    open.push_back(report::headline_of(pull, decision));
    if (waits_on_person(decision.phase))
      waiting.push_back(open.back() + "\n" + text::clip(decision.reason, 300) + "\n");
  }
  const std::string opened = text::count(open.size(), "open pull request");
  const std::string awaited = fmt::format("{} waiting for you", waiting.size());
  Notice reply;
  if (verb == ChatVerb::status) {
    reply = {.title = opened + ", " + awaited, .body = chat_list(agents_and_spend(state, session.config()))};
  } else {
    reply = {.title = verb == ChatVerb::list ? opened : awaited,
             .body = chat_list(verb == ChatVerb::list ? open : waiting)};
  }
  if (!sees_reviews) reply.meta.emplace_back("Note", unseen_review_note);
  if (!survey.failures.empty()) reply.meta.emplace_back("Not counted", text::join(survey.failures, "; "));
  return reply;
}

}  // namespace

ChatAnswer look_up(Session& session, const ChatCommand& command) {
  if (command.subject) {
    const Standing standing = standing_of(session, *command.subject);
    return {.reply = card_reply(session, standing), .seen = standing};
  }
  switch (command.verb) {
    case ChatVerb::help:
      return {.reply = {.title = "Commands", .body = std::string(embedded("steps/chat/help.txt.in"))}};
    case ChatVerb::scores:
      return {.reply = {.title = "Scores",
                        .body = report::scores_text(session.store().read(), session.config(), sys::now())}};
    case ChatVerb::digest:
      return {.reply = {.title = "Summary",
                        .body = report::summary_text(session.store().read(), session.config(), sys::now())}};
    default:
      return {.reply = survey_reply(session, command.verb)};
  }
}

}  // namespace cs::steps
