#include "codec/outbox.hpp"

#include <catch2/catch_test_macros.hpp>

#include "core/inbox.hpp"
#include "core/sending.hpp"

namespace cs {
namespace {

const Time noon = *parse_time("2026-05-01T12:00:00Z");
const std::vector<Channel> only_telegram{Channel::telegram};
const auto nobody_ended = [](const std::string&) { return false; };

Notice card_notice(int number, NoticeKind kind) {
  return {.id = fmt::format("question {}", number),
          .kind = kind,
          .title = "Title",
          .meta = {{"Build", "passed"}},
          .subject = Subject{RepoName("acme/shop"), number},
          .head = Sha(std::string(40, 'a')),
          .buttons = {CommandKind::merge}};
}

void send_all(Outbox& outbox, Channel channel, Time now) {
  REQUIRE(begin_sending(outbox, "job", {&channel, 1}, now));
  std::vector<Sent> sent;
  for (const Notice& notice : unsent(outbox, channel, now))
    sent.push_back({channel, notice, notice.is_card() ? 5 : 0, now});
  end_sending(outbox, "job", sent, now);
}

}  // namespace

TEST_CASE("an event is queued once, also after its id is forgotten") {
  Outbox outbox;
  const Notice event{.id = "merged", .at = noon};
  CHECK(queue_notice(outbox, event, noon));
  send_all(outbox, Channel::telegram, noon);
  CHECK_FALSE(queue_notice(outbox, event, noon));
  const Time later = noon + 2 * notice_lifetime;
  CHECK(queue_summary(outbox, "Quiet", "", later));
  CHECK(outbox.queued.size() == 1);
  CHECK_FALSE(queue_notice(outbox, event, later));
}

TEST_CASE("a decision is asked once however long it waits, and not at all if it is settled first") {
  Outbox outbox;
  queue_card(outbox, card_notice(1, NoticeKind::decision), "a", false, true, noon);
  queue_card(outbox, card_notice(1, NoticeKind::status), "b", false, true, noon);
  queue_card(outbox, card_notice(2, NoticeKind::decision), "a", false, true, noon);
  REQUIRE(outbox.pending.size() == 2);
  CHECK(outbox.pending[0].kind == NoticeKind::status);
  send_all(outbox, Channel::telegram, noon + 2 * notice_lifetime);
  queue_card(outbox, card_notice(2, NoticeKind::decision), "a", false, true, noon + 20 * notice_lifetime);
  CHECK(outbox.pending.empty());
}

TEST_CASE("a dead sender's turn expires, and a notice waits for a channel that only other jobs have") {
  Outbox outbox;
  queue_summary(outbox, "Quiet", "", noon);
  const std::vector both{Channel::telegram, Channel::slack};
  CHECK(begin_sending(outbox, "killed", both, noon));
  CHECK_FALSE(begin_sending(outbox, "job", only_telegram, noon + sending_time));
  send_all(outbox, Channel::telegram, noon + std::chrono::minutes(4));
  CHECK(outbox.pending.size() == 1);
  send_all(outbox, Channel::slack, noon + std::chrono::minutes(5));
  CHECK(outbox.pending.empty());
}

TEST_CASE("the outbox is bounded, keeps what needs a person, and survives its file") {
  Outbox outbox;
  queue_breaker_trip(outbox, AgentName("codex"), true, "The same error five times.", noon);
  for (int number = 1; number <= 1100; ++number) {
    queue_card(outbox, card_notice(number, NoticeKind::status), "a", false, true, noon + Seconds(number));
    begin_wish(outbox, {std::to_string(number), std::to_string(number)}, "job", nobody_ended, noon + Seconds(number));
  }
  CHECK(outbox.pending.size() == 200);
  CHECK(outbox.pending.front().kind == NoticeKind::breaker);
  CHECK(outbox.cards.size() == 1000);
  CHECK(outbox.cards.at("acme/shop#500").digest.empty());
  CHECK(outbox.received.size() == 500);

  send_all(outbox, Channel::telegram, noon);
  queue_card(outbox, card_notice(1100, NoticeKind::decision), "b", true, true, noon);
  begin_sending(outbox, "job", only_telegram, noon);
  enter_chat(outbox, "tag");
  int key = 0;
  for (const Errand& errand : {Errand{.command = "/hold"}, Errand{.order = "CSV", .from = "by dispatch"},
                               Errand{.issue = Subject{RepoName("acme/shop"), 1}}}) {
    begin_wish(outbox, {fmt::format("errand {}", ++key), "", errand}, "job", nobody_ended, noon + notice_lifetime);
  }
  CHECK(read_outbox(json::Document(outbox_json(outbox).dump(), "outbox").root()) == outbox);
}

TEST_CASE("a wish has one holder at a time, and one that keeps crashing is given up") {
  Outbox outbox;
  const Wish press{"press", "update 1"};
  const Wish second_press{"press", "update 2"};
  CHECK(begin_wish(outbox, press, "a", nobody_ended, noon) == Turn::first);
  CHECK(begin_wish(outbox, second_press, "b", nobody_ended, noon) == Turn::busy);
  CHECK(begin_wish(outbox, press, "b", nobody_ended, noon + std::chrono::minutes(11)) == Turn::again);
  SECTION("a press that changed nothing may be made again") {
    end_wish(outbox, press, false);
    CHECK(begin_wish(outbox, press, "c", nobody_ended, noon) == Turn::done);
    CHECK(begin_wish(outbox, second_press, "c", nobody_ended, noon) == Turn::first);
  }
  SECTION("a crash loop") {
    for (int attempt = 3; attempt <= 5; ++attempt)
      CHECK(begin_wish(outbox, press, "b", nobody_ended, noon) == Turn::again);
    CHECK(begin_wish(outbox, press, "b", nobody_ended, noon) == Turn::given_up);
    CHECK(begin_wish(outbox, press, "b", nobody_ended, noon) == Turn::done);
  }
}

}  // namespace cs
