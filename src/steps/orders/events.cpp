// Orders that arrive as an issue's label or as a dispatch, or that a dead job left behind.
#include "core/markdown.hpp"
#include "core/text.hpp"
#include "github/comments.hpp"
#include "github/issues.hpp"
#include "steps/announce.hpp"
#include "steps/once.hpp"
#include "steps/orders/order.hpp"
#include "steps/phone_events.hpp"
#include "store/state_store.hpp"
#include "sys/clock.hpp"
#include "sys/console.hpp"
#include "sys/secrets.hpp"

namespace cs::steps {
namespace {

constexpr std::string_view clarification_label = "needs-clarification";

std::string order_left_open(const OrderResult& result) {
  const bool unclear = result.outcome == OrderOutcome::unclear;
  return fmt::format(
      "**{}.** {}\n\n{} the label `{}` on again.", order_notice(result).title, markdown::prose(result.text),
      unclear ? "Add the answer to this issue's description, then put" : "To try again, put", order_label);
}

// `answer` tells the person on GitHub, and gives the address at which it did.
FollowUp order_once(Session& session, Order order, const Errand& errand,
                    const std::function<std::string(const OrderResult&)>& answer) {
  const Wish wish{order.key, order.key, errand};
  const Turn turn = begin_once(session, wish);
  if (turn == Turn::done) return {"This order was handled before."};
  if (turn == Turn::busy) return {"Another job is handling this order."};
  order.again = turn == Turn::again;
  OrderResult result{.text = "It was tried several times without an end; see the runs' logs."};
  try {
    if (turn != Turn::given_up) result = place_order(session, order);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::transient) throw;
    result = {OrderOutcome::refused, error.what()};
  }
  Notice notice = order_notice(result);
  FollowUp next{result.issue ? notice.title : notice.title + ": " + result.text};
  if (session.dry_run()) return next;

  const std::string url = answer(result);
  notice.id = order.key;
  notice.at = sys::now();
  if (result.issue) {
    next.issue = result.issue->subject;
  } else {
    notice.url = url;
    notice.level = NoticeLevel::warn;
  }
  session.store().update("Finish " + wish.key, [&](State& state) {
    end_wish(state.outbox, wish, true);
    queue_notice(state.outbox, notice, sys::now());
  });
  announce(session);
  return next;
}

// The sender gets no reply, so an order that cannot be placed is kept as an issue of its own.
FollowUp place_sent_order(Session& session, const Order& order) {
  const Errand errand{.order = sys::redact(order.text), .from = order.from};
  return order_once(session, order, errand, [&](const OrderResult& result) -> std::string {
    if (result.issue) return result.issue->url;
    auto& client = session.github();
    const GitHubSettings& settings = session.config().github;
    const std::string key = order.key + "-open";
    auto kept = github::find_order_issue(client, session.home(), key, sys::now() - notice_lifetime, settings);
    if (!kept) {
      kept = github::create_order_issue(client, session.home(),
                                        {key,
                                         text::clip(text::one_line(order.text), 100),
                                         markdown::fence(text::clip(order.text, 60'000)),
                                         {std::string(clarification_label)}},
                                        settings);
    }
    github::put_comment(client, kept->subject, order.key, order_left_open(result));
    return kept->url;
  });
}

Notice unfinished_command_notice(const std::string& key, const Received& record, const Errand& errand) {
  return {.id = fmt::format("unfinished {} {}", key, record.attempts),
          .level = NoticeLevel::warn,
          .at = record.at,
          .title = "Not finished: " + errand.command,
          .body = "The job that took it ended early. Send it again, unless it has taken effect."};
}

}  // namespace

FollowUp on_order_label(Session& session, const Subject& issue) {
  session.require_served(issue.repo);
  auto& client = session.github();
  const Issue seen = github::observe_issue(client, issue, session.config().github);
  const IssueLabel* label = trusted_label(seen, order_label);
  // A job may have died between closing the issue and sending the notice.
  const auto is_unfinished = [&] {
    const auto received = session.store().read().outbox.received;
    const auto begun = received.find(wish_key("order", label->event));
    return begun != received.end() && !begun->second.done;
  };
  if (!seen.open && (label == nullptr || !is_unfinished())) return {fmt::format("{} is closed.", issue)};
  if (label == nullptr) return {fmt::format("{} has no {} label from someone with write access.", issue, order_label)};
  const auto wording = text_as_of(seen, label->at);
  if (!wording) return {fmt::format("{} was edited after it was labelled; put the label on again.", issue)};

  const Order order{.key = wish_key("order", label->event),
                    .text = wording->title + "\n\n" + wording->body,
                    .from = fmt::format("by {} in {}", markdown::code(label->by), issue),
                    .repo = issue.repo == session.home() ? std::nullopt : std::optional(issue.repo)};
  return order_once(session, order, {.issue = issue}, [&](const OrderResult& result) {
    github::put_comment(
        client, issue, order.key,
        result.issue ? fmt::format("This order is now {}.", result.issue->subject) : order_left_open(result));
    if (result.outcome == OrderOutcome::unclear) github::add_labels(client, issue, {std::string(clarification_label)});
    if (result.issue) {
      github::remove_label(client, issue, std::string(clarification_label));
      github::close_issue(client, issue);
    } else {
      github::remove_label(client, issue, std::string(order_label));
    }
    return seen.url;
  });
}

FollowUp on_order_dispatch(Session& session, const json::View& client_payload) {
  const std::string wording = client_payload["text"].is_text() ? client_payload["text"].str() : "";
  if (text::trim(wording).empty()) return {"The dispatch holds no order: client_payload.text is missing or empty."};
  // Without a time, only the same run is the same order.
  const std::string when =
      client_payload["at"].present() ? client_payload["at"].dump() : std::to_string(session.run().value_or(RunId()).id);
  const std::string via = client_payload["via"].is_text() ? text::clip(client_payload["via"].text(), 40) : "";
  const Order order{.key = wish_key("order", when + " " + wording),
                    .text = wording,
                    .from = via.empty() ? "by dispatch" : "through " + markdown::code(via)};
  return place_sent_order(session, order);
}

std::vector<FollowUp> finish_abandoned(Session& session) {
  std::vector<FollowUp> finished;
  const auto received = session.store().read().outbox.received;
  for (const auto& entry : received) {
    const std::string& key = entry.first;
    const Received& record = entry.second;
    if (!record.errand || record.at < sys::now() - notice_lifetime) continue;
    const Errand& errand = *record.errand;
    try {
      if (!holder_has_ended(session, record.holder)) continue;
      if (errand.issue) finished.push_back(on_order_label(session, *errand.issue));
      if (!errand.order.empty()) finished.push_back(place_sent_order(session, {key, errand.order, errand.from}));
      session.store().update("Let go of " + key, [&](State& state) {
        const auto current = state.outbox.received.find(key);
        if (current == state.outbox.received.end() || current->second != record) return;
        current->second.errand.reset();
        if (!errand.command.empty())
          queue_notice(state.outbox, unfinished_command_notice(key, record, errand), sys::now());
      });
    } catch (const Error& error) {
      sys::progress("What an earlier job left unfinished waits for the next one: {}", error.what());
    }
  }
  return finished;
}

}  // namespace cs::steps
