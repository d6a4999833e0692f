#include <algorithm>

#include "core/breaker.hpp"
#include "core/text.hpp"
#include "github/comments.hpp"
#include "github/opening.hpp"
#include "report/pull_notices.hpp"
#include "steps/chat/answer.hpp"
#include "steps/observe.hpp"
#include "store/state_store.hpp"
#include "sys/clock.hpp"

namespace cs::steps {
namespace {

// A stranger can make a commit that starts like another, so a fork's is named in full.
bool lacks_seen_commit(const PullWish& wish, const Pull& pull) {
  if (!pull.fork) return wish.commit.empty() && vouches_or_discards(wish.kind);
  return wish.commit != pull.head.str() && (vouches_or_discards(wish.kind) || wish.kind == CommandKind::review);
}

bool has_open_finding(const Pull& pull, const std::string& id) {
  return !pull.receipts.empty() &&
         std::ranges::any_of(pull.receipts.back().review.findings,
                             [&](const Finding& finding) { return finding.id == id && is_open(finding); });
}

// The pull request as it stands, with `why` on top and a button for each thing that can be done.
ChatAnswer decline_wish(Session& session, const Standing& standing, std::string why,
                        std::optional<CommandKind> offer = std::nullopt) {
  Notice reply = card_reply(session, standing);
  reply.body = reply.title + "\n" + reply.body;
  reply.title = std::move(why);
  if (offer && std::ranges::count(reply.buttons, *offer) == 0) reply.buttons.insert(reply.buttons.begin(), *offer);
  return {.reply = reply, .seen = standing};
}

}  // namespace

Standing standing_of(Session& session, const Subject& subject) {
  Pull pull = observe(session, subject);
  Decision decision = decide_now(session, pull);
  return {std::move(pull), std::move(decision)};
}

bool sees_recorded_review(Session& session, const Pull& pull) {
  const auto recorded = record_of(session.store().read(), pull.subject).posted_review;
  if (pull.state != PullState::open) return true;
  return (recorded ? recorded->id : 0) == (pull.receipts.empty() ? 0 : pull.receipts.back().review_id);
}

Notice card_reply(Session& session, const Standing& standing) {
  const Pull& pull = standing.pull;
  Notice card = report::card_of(pull, standing.decision, session.store().read(), session.policy(pull.subject.repo));
  if (!sees_recorded_review(session, pull)) card.meta.emplace_back("Note", unseen_review_note);
  return card;
}

ChatAnswer act_on_pull(Session& session, const PullWish& wish) {
  const Standing before = standing_of(session, wish.subject);
  const Pull& pull = before.pull;
  const std::string_view verb = name_of(wish.kind);
  if (pull.incomplete) fail(ErrorKind::transient, "could not read all of {}: {}", pull.subject, *pull.incomplete);
  if (pull.state != PullState::open) {
    return decline_wish(
        session, before,
        fmt::format("{} is {} already", pull.subject, pull.state == PullState::merged ? "merged" : "closed"));
  }
  if (!pull.head.str().starts_with(wish.commit)) {
    return decline_wish(session, before,
                        fmt::format("Nothing was done: that was for commit {}, and {} is now at {}",
                                    wish.commit.substr(0, 7), pull.subject, short_sha(pull.head)));
  }
  if (lacks_seen_commit(wish, pull)) {
    return decline_wish(session, before,
                        fmt::format("Nothing was done yet: confirm that you mean commit {}", short_sha(pull.head)),
                        wish.kind);
  }
  if (wish.kind == CommandKind::rework && pull.fork) {
    return decline_wish(session, before, "Nothing was done: agents never write to a fork");
  }
  if (wish.kind == CommandKind::dismiss && sees_recorded_review(session, pull) &&
      !has_open_finding(pull, wish.finding)) {
    return decline_wish(session, before, fmt::format("Nothing was done: no open finding has the id {}", wish.finding));
  }
  if (session.dry_run()) return {.reply = {.title = fmt::format("Would ask to {} {}", verb, pull.subject)}};

  github::relay_command(session.github(), pull.subject,
                        {.kind = wish.kind,
                         .by = wish.by,
                         .head = pull.head.str(),
                         .finding = wish.finding,
                         .text = wish.text,
                         .key = wish.key});
  if (wish.kind == CommandKind::reject) github::close_pull(session.github(), pull.subject);
  const bool early = wish.kind == CommandKind::merge && before.decision.phase != Phase::approved;
  return {.reply = {.title = fmt::format("Recorded: {} {} at {}{}", verb, pull.subject, short_sha(pull.head),
                                         early ? ", once it is approved and green" : ""),
                    .url = pull.url},
          .acted = true,
          .next = {.pull = pull.subject}};
}

ChatAnswer reset_agent(Session& session, const std::string& name) {
  const AgentName agent = session.config().agent(parse_agent(name)).name;
  bool cleared = false;
  session.store().update(fmt::format("Reset the breaker of {}", agent),
                         [&](State& state) { cleared = reset_breaker(state, agent, sys::now()); });
  return {.reply = {.title = fmt::format("{} {}", agent, cleared ? "may work again" : "had nothing to reset")},
          .acted = cleared};
}

}  // namespace cs::steps
