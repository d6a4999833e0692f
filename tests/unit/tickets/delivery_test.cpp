#include "core/tickets/delivery.hpp"

#include <catch2/catch_test_macros.hpp>
#include <random>

#include "board/delivery_format.hpp"

using namespace cs;
using namespace cs::tickets;

namespace {

const Revision first_revision{Sha(std::string(40, 'a')), "contract-1"};
const Revision second_revision{Sha(std::string(40, 'b')), "contract-1"};
const Sha merge_sha{std::string(40, 'c')};

QaReport qa_of(const Revision& revision, QaVerdict verdict = QaVerdict::pass, const std::string& by = "codex") {
  return {verdict, revision, by, "Checked."};
}

Submission pull_at(const Revision& revision, bool merged = false) {
  return {.number = 7,
          .head = revision.head,
          .open = !merged,
          .merge_commit = merged ? std::optional(merge_sha) : std::nullopt};
}

Delivery delivery_at(Stage stage) {
  Delivery delivery{.ticket = "T-1", .owner = "laptop"};
  start_dispatch(delivery, {.attempt = "a1", .agent = "claude"});
  if (stage == Stage::dispatching) return delivery;
  stop_dispatch(delivery, "a1", "exit 0");
  hand_off(delivery, first_revision);
  if (stage >= Stage::qa_passed) record_qa(delivery, qa_of(first_revision));
  if (stage >= Stage::submitted) submit(delivery, first_revision, pull_at(first_revision));
  if (stage >= Stage::awaiting_acceptance) observe(delivery, pull_at(first_revision, true));
  REQUIRE(delivery.stage == stage);
  return delivery;
}

}  // namespace

TEST_CASE("an open dispatch blocks everything until that attempt has evidence that it stopped") {
  Delivery delivery = delivery_at(Stage::dispatching);
  CHECK_THROWS(start_dispatch(delivery, {.attempt = "a2"}));
  CHECK_THROWS(hand_off(delivery, first_revision));
  CHECK_THROWS(transfer(delivery, "desktop", "agreed"));
  CHECK_THROWS(stop_dispatch(delivery, "a2", "gone"));
  CHECK_THROWS(stop_dispatch(delivery, "a1", " "));
  stop_dispatch(delivery, "a1", "gone");
  CHECK(delivery.stage == Stage::claimed);
}

TEST_CASE("QA counts only from another agent, for this commit and this contract") {
  Delivery delivery = delivery_at(Stage::reviewable);
  CHECK_THROWS(record_qa(delivery, qa_of(second_revision)));
  CHECK_THROWS(record_qa(delivery, qa_of({first_revision.head, "contract-2"})));
  CHECK_THROWS(record_qa(delivery, qa_of(first_revision, QaVerdict::pass, "Claude")));
  record_qa(delivery, qa_of(first_revision));
  CHECK_THROWS(submit(delivery, second_revision, pull_at(second_revision)));
  CHECK_THROWS(submit(delivery, {first_revision.head, "contract-2"}, pull_at(first_revision)));
  CHECK_THROWS(submit(delivery, first_revision, pull_at(second_revision)));
}

TEST_CASE("a commit that failed QA is not put to QA again, but one that was blocked is") {
  Delivery failed = delivery_at(Stage::reviewable);
  Delivery blocked = failed;
  record_qa(failed, qa_of(first_revision, QaVerdict::fail));
  CHECK_THROWS(hand_off(failed, first_revision));
  start_dispatch(failed, {.attempt = "a2", .agent = "claude"});
  stop_dispatch(failed, "a2", "changed nothing");
  CHECK_THROWS(hand_off(failed, first_revision));
  record_qa(blocked, qa_of(first_revision, QaVerdict::blocked));
  CHECK(blocked.stage == Stage::repair_required);
  CHECK_NOTHROW(hand_off(blocked, first_revision));
}

TEST_CASE("a merge of a commit that QA did not pass needs QA before acceptance") {
  Delivery delivery = delivery_at(Stage::submitted);
  observe(delivery, pull_at(second_revision, true));
  CHECK_THROWS(accept(delivery, "contract-1", "works"));
  CHECK_THROWS(hand_off(delivery, first_revision));
  hand_off(delivery, second_revision);
  Delivery failed = delivery;
  record_qa(delivery, qa_of(second_revision));
  CHECK(delivery.stage == Stage::awaiting_acceptance);
  record_qa(failed, qa_of(second_revision, QaVerdict::fail));
  CHECK(failed.stage == Stage::repair_required);
  CHECK(failed.spent_pulls == std::vector{7});
}

TEST_CASE("closing takes acceptance under the same contract, then evidence of its own") {
  Delivery delivery = delivery_at(Stage::awaiting_acceptance);
  CHECK_THROWS(close(delivery, "merged"));
  CHECK_THROWS(accept(delivery, "contract-2", "works"));
  accept(delivery, "contract-1", "works");
  CHECK_THROWS(close(delivery, "Works"));
  close(delivery, "released");
  CHECK(delivery.stage == Stage::closed);
}

TEST_CASE("in any order of transitions a delivery closes only on QA of the merged commit, and survives its format") {
  std::mt19937 random(5);
  int closed = 0;
  for (int walk = 0; walk < 60; ++walk) {
    Delivery delivery{.ticket = "T-1"};
    for (int step = 0; step < 400 && delivery.stage != Stage::closed; ++step) {
      const Revision& revision = random() % 8 == 0 ? second_revision : first_revision;
      const Delivery before = delivery;
      try {
        switch (random() % 12) {
          case 0:
            start_dispatch(delivery, {.attempt = "a", .duty = static_cast<Duty>(random() % 2), .agent = "claude"});
            break;
          case 1:
          case 2:
            stop_dispatch(delivery, "a", "gone");
            break;
          case 3:
            hand_off(delivery, revision);
            break;
          case 4:
          case 5:
            record_qa(delivery, qa_of(revision, random() % 4 == 0 ? QaVerdict::fail : QaVerdict::pass));
            break;
          case 6:
            submit(delivery, revision, pull_at(revision));
            break;
          case 7:
            if (delivery.pull && delivery.pull->open) observe(delivery, pull_at(revision, true));
            break;
          case 8:
            accept(delivery, revision.contract, "works");
            break;
          case 9:
            fail_acceptance(delivery, "broken");
            break;
          default:
            close(delivery, "released");
        }
      } catch (const Error&) {
        REQUIRE(delivery.stage == before.stage);
      }
    }
    const std::string stored = board::to_json(delivery).dump();
    CHECK(board::to_json(board::parse_delivery(stored, "record")).dump() == stored);
    if (delivery.stage != Stage::closed) continue;
    ++closed;
    CHECK(delivery.qa->verdict == QaVerdict::pass);
    CHECK(delivery.qa->revision.head == delivery.pull->head);
    CHECK(delivery.pull->merge_commit == merge_sha);
    CHECK(delivery.acceptance == "works");
  }
  CHECK(closed > 5);
}
