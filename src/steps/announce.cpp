#include "steps/announce.hpp"

#include <algorithm>

#include "codec/outbox.hpp"
#include "core/sending.hpp"
#include "github/credentials.hpp"
#include "notify/channels.hpp"
#include "notify/telegram.hpp"
#include "report/pull_notices.hpp"
#include "steps/once.hpp"
#include "store/state_store.hpp"
#include "sys/clock.hpp"
#include "sys/console.hpp"
#include "sys/crypto.hpp"
#include "sys/parallel.hpp"

namespace cs::steps {
namespace {

// Each further round sends what other jobs queued while this one was sending.
constexpr int announce_rounds = 3;

void queue_standing(State& state, const Standing& standing, const Policy& policy, std::span<const Channel> channels,
                    Time now) {
  const Pull& pull = standing.pull;
  const Phase phase = standing.decision.phase;
  if (phase == Phase::unknown || report::tier_of(pull, state, policy.config) == NoticeTier::silent) return;
  const bool known = state.outbox.cards.contains(card_key(pull.subject));
  // Drafts, strangers' forks and what closed long ago are not news.
  if (!known && (phase == Phase::ignored || pull.closed_at.value_or(now) < now - notice_lifetime)) return;
  if (!known && pull.state == PullState::closed) return;

  const auto taken = [&](NoticeKind kind) {
    return std::ranges::any_of(channels, [&](Channel channel) { return channel_takes(channel, kind); });
  };
  if (taken(NoticeKind::progress)) {
    for (Notice& event : report::progress_of(pull, state, policy)) queue_notice(state.outbox, std::move(event), now);
  }
  Notice card = report::card_of(pull, standing.decision, state, policy);
  const bool receiver = !policy.config.notify.telegram_users.empty();
  const std::string digest =
      sys::sha256_hex(notice_json(card).set("buttons", card.buttons).set("receiver", receiver).dump()).substr(0, 12);
  queue_card(state.outbox, std::move(card), digest, pull.state != PullState::open, taken(NoticeKind::status), now);
}

struct ChannelRound {
  std::vector<Sent> sent;
  bool finished = true;
};

ChannelRound send_unsent(const Outbox& outbox, Channel channel, const NotifySettings& settings, Time began) {
  auto notices = unsent(outbox, channel, began);
  // Should Telegram throttle us, what needs a person has gone out first.
  if (channel == Channel::telegram)
    std::stable_partition(notices.begin(), notices.end(), std::mem_fn(&Notice::is_loud));
  ChannelRound round;
  auto cards = outbox.cards;
  for (const Notice& notice : notices) {
    try {
      if (sys::now() > began + sending_time) fail(ErrorKind::transient, "this pass has sent for long enough");
      std::int64_t message_id = 0;
      if (channel == Channel::telegram && notice.is_card()) {
        Card& card = cards[card_key(notice.subject.value())];
        message_id = notify::Telegram(!settings.telegram_users.empty()).show_card(notice, card.message_id);
        card.message_id = message_id;
      } else {
        notify::send_notice(channel, notice, settings);
      }
      round.sent.push_back({channel, notice, message_id, sys::now()});
    } catch (const Error& error) {
      sys::progress("A notice to {} waits for the next pass: {}", name_of(channel), error.what());
      round.finished = false;
      if (error.kind() != ErrorKind::invalid) break;
    }
  }
  return round;
}

void queue_and_send(Session& session, const std::vector<Standing>& pulls, std::vector<Channel> channels) {
  std::map<RepoName, Policy> policies;
  for (const Standing& standing : pulls) {
    const RepoName& repo = standing.pull.subject.repo;
    if (!policies.contains(repo)) policies.emplace(repo, session.policy(repo));
  }
  const NotifySettings& settings = session.config().notify;
  // Two jobs of one run are two senders.
  const std::string sender = own_holder(session) + "/" + sys::random_hex(8);
  std::optional<Outbox> ours;
  Time began;
  const auto take_turn = [&](State& state) {
    began = sys::now();
    if (auto& other = state.outbox.sender;
        other && (other->expires_at <= began || holder_has_ended(session, other->id.substr(0, other->id.find('/'))))) {
      other.reset();
    }
    ours.reset();
    if (!begin_sending(state.outbox, sender, channels, began)) return;
    if (std::ranges::count(channels, Channel::telegram) > 0) enter_chat(state.outbox, notify::chat_tag());
    ours = state.outbox;
  };

  session.store().update("Queue notices", [&](State& state) {
    for (const Standing& standing : pulls) {
      queue_standing(state, standing, policies.at(standing.pull.subject.repo), channels, sys::now());
    }
    for (Notice& question : report::issue_questions(state, session.config(), github::find_urls().server)) {
      queue_notice(state.outbox, std::move(question), sys::now());
    }
    take_turn(state);
  });
  for (int round = 1; ours; ++round) {
    std::vector<ChannelRound> results(channels.size());
    sys::parallel_for(channels.size(), channels.size(),
                      [&](std::size_t i) { results[i] = send_unsent(*ours, channels[i], settings, began); });
    std::vector<Sent> sent;
    std::vector<Channel> working;
    for (std::size_t i = 0; i < results.size(); ++i) {
      sent.insert(sent.end(), results[i].sent.begin(), results[i].sent.end());
      if (results[i].finished && round < announce_rounds) working.push_back(channels[i]);
    }
    channels = working;
    session.store().update("Record sent notices", [&](State& state) {
      end_sending(state.outbox, sender, sent, sys::now());
      take_turn(state);
    });
  }
}

}  // namespace

void announce(Session& session, const std::vector<Standing>& pulls) {
  if (session.dry_run()) return;
  try {
    const auto channels = notify::active_channels(session.config().notify);
    if (!channels.empty()) queue_and_send(session, pulls, channels);
  } catch (const Error& error) {
    sys::progress("Notices wait for the next pass: {}", error.what());
  }
}

}  // namespace cs::steps
