// What each press and chat command does, once it is known who asks and that it is their turn.
#pragma once

#include <optional>
#include <string>

#include "core/chat.hpp"
#include "steps/announce.hpp"
#include "steps/phone_events.hpp"

namespace cs::steps {

struct ChatAnswer {
  Notice reply;
  bool acted = false;
  FollowUp next;
  std::optional<Standing> seen;  // the pull request's message may be out of date
};

struct PullWish {
  std::string key;
  CommandKind kind = CommandKind::hold;
  Subject subject;
  std::string commit;  // the SHA that the person saw, or the start of one that they typed
  std::string by;
  std::string text;
  std::string finding;
};

// These need a commit that the person has seen.
constexpr bool vouches_or_discards(CommandKind kind) {
  return kind == CommandKind::approve || kind == CommandKind::merge || kind == CommandKind::reject;
}

// Posts the wish as a command comment, which `decide` weighs like any other. It never merges.
ChatAnswer act_on_pull(Session& session, const PullWish& wish);

// For help, status, list, pending, digest and scores.
ChatAnswer look_up(Session& session, const ChatCommand& command);

ChatAnswer reset_agent(Session& session, const std::string& name);

inline constexpr std::string_view unseen_review_note =
    "this receiver does not see the latest review. Give it the workflows' token, or list their account in `accounts` "
    "under [github].";

// False where the workflows post as an account that this receiver does not know as ours, or the
// other way round. Its view of the pull request is then not one to act on.
bool sees_recorded_review(Session& session, const Pull& pull);

Standing standing_of(Session& session, const Subject& subject);
Notice card_reply(Session& session, const Standing& standing);

}  // namespace cs::steps
