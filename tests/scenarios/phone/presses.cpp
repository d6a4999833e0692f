#include <atomic>

#include "phone.hpp"

namespace phone {

TEST_CASE("a dispute is settled and merged from the phone, through the same gates") {
  Phone world;
  world.use_pat();
  world.script_dispute();
  world.reviewed();
  const auto calls = world.models.calls().size();

  world.telegram.press(world.telegram.last(), "Merge");
  world.drain();
  CHECK_FALSE(world.repo.pull(1).merged());
  CHECK(contains(world.telegram.toasts().at(0), "once it is approved and green"));
  CHECK(world.telegram.buzzes() == 1);

  world.telegram.press(world.telegram.last(), "Approve");
  world.drain();
  CHECK(world.repo.pull(1).merged());
  CHECK(contains(world.repo.pull(1).reviews.back().body, "telegram:7000000001"));
  CHECK(world.models.calls().size() == calls);
  REQUIRE(world.telegram.messages().size() == 1);
  CHECK(world.telegram.last().text.starts_with("Merged"));
  CHECK(world.telegram.unconfirmed() == 0);
}

TEST_CASE("a receiver with another account than the workflows' leaves the next step to a run") {
  Phone world;
  if (GENERATE(false, true)) world.use_pat();
  world.script_dispute();
  world.reviewed({.labels = {"auto-merge-when-ready"}});
  const auto card = world.telegram.last();
  world.telegram.press(card, "Approve");
  world.run({"telegram"}, {.env = {{"COUNTERSIGN_TOKEN", ""}}}).expect();
  CHECK(world.repo.pull(1).reviews.size() == 1);
  CHECK(world.telegram.last().text == card.text);
  world.step(world.github.last_event("repository_dispatch")).expect();
  CHECK(world.repo.pull(1).merged());
}

TEST_CASE("Merge does not merge once the build has failed, nor the commit that comes next") {
  Phone world;
  world.reviewed();
  const auto card = world.telegram.last();
  world.repo.fail_ci(1);
  world.telegram.press(card, "Merge");
  world.drain();
  CHECK(world.relayed_commands(1) == 1);
  const auto pushed = world.repo.push(1, {{"src/tax.py", "RATE = 0.2\n"}});
  world.repo.pass_ci(1);
  world.step(pushed).expect();
  CHECK_FALSE(world.repo.pull(1).merged());
  CHECK(world.telegram.last().text.starts_with("Approved"));
}

TEST_CASE("a stranger's press does nothing, and does not use the button up") {
  Phone world;
  world.reviewed();
  const auto state = world.repo.tip("countersign/state");
  const Json update = world.telegram.press(world.telegram.last(), "Merge", Telegram::stranger);
  CHECK(world.drain().says("user 7000000002"));
  world.relay(update);
  CHECK(world.relayed_commands(1) == 0);
  CHECK(world.repo.tip("countersign/state") == state);
  CHECK(contains(world.telegram.toasts().at(0), "not on the list"));

  world.telegram.press(world.telegram.last(), "Merge");
  world.drain();
  CHECK(world.repo.pull(1).merged());
}

TEST_CASE("a double press acts once, but holding again after a resume is a new wish") {
  Phone world;
  world.reviewed();
  const auto card = world.telegram.last();
  world.telegram.press(card, "Hold");
  world.telegram.press(card, "Hold");
  world.drain();
  CHECK(world.relayed_commands(1) == 1);
  CHECK(world.telegram.toasts().at(1) == "Already done.");
  for (const std::string label : {"Resume", "Hold"}) {
    world.telegram.press(world.telegram.last(), label);
    world.drain();
  }
  CHECK(world.relayed_commands(1) == 3);
  CHECK(world.telegram.messages().size() == 1);
}

TEST_CASE("a press on a stale commit does nothing, and says so even when it is too late for a toast") {
  Phone world;
  world.reviewed();
  const auto shown = world.repo.pull(1).head.substr(0, 7);
  world.telegram.press(world.telegram.last(), GENERATE("Merge", "Reject"));
  const auto pushed = world.repo.push(1, {{"src/tax.py", "RATE = 0.2\n"}});
  world.repo.pass_ci(1);
  world.step(pushed).expect();
  world.telegram.expire_presses();
  world.drain();
  CHECK(world.repo.pull(1).open());
  CHECK(world.relayed_commands(1) == 0);
  CHECK(contains(world.telegram.last().text, "that was for commit " + shown));
}

TEST_CASE("a push between the press's check and its comment is not merged") {
  Phone world;
  world.reviewed();
  world.telegram.press(world.telegram.last(), "Merge");
  standin::gh::Event pushed;
  world.github.server.once_before(request_to("POST", "/comments"), [&] {
    pushed = world.repo.push(1, {{"src/tax.py", "RATE = 0.2\n"}});
  });
  world.drain();
  world.repo.pass_ci(1);
  world.step(pushed).expect();
  CHECK(world.relayed_commands(1) == 1);
  CHECK_FALSE(world.repo.pull(1).merged());
}

TEST_CASE("Reject closes the pull request") {
  Phone world;
  world.reviewed();
  world.relay(world.telegram.press(world.telegram.last(), "Reject"));
  CHECK_FALSE(world.repo.pull(1).open());
  CHECK_FALSE(world.repo.pull(1).merged());
  CHECK(world.telegram.last().text.starts_with("Closed"));
}

TEST_CASE("a relayed press merges in its own job, once however often it is relayed") {
  Phone world;
  world.reviewed();
  const Json update = world.telegram.press(world.telegram.last(), "Merge");
  world.relay(update);
  CHECK(world.repo.pull(1).merged());
  CHECK(world.relay({{"update", update}}).says("Already done"));
  CHECK(world.relayed_commands(1) == 1);
  CHECK(world.telegram.messages().size() == 1);
  CHECK(world.relay({{"text", "hello"}}).says("update_id is missing"));
}

TEST_CASE("a relayed press whose job died is reported once, and works when it is made again") {
  Phone world;
  world.reviewed();
  const auto card = world.telegram.last();
  world.die_after(world.repo.dispatch("telegram-update", world.telegram.press(card, "Merge")), world.github.server,
                  request_to("POST", "git-receive-pack"));
  for (int pass = 0; pass < 2; ++pass) world.step(world.repo.dispatch("reconcile", Json::object())).expect();
  CHECK_FALSE(world.repo.pull(1).merged());
  CHECK(contains(world.telegram.last().text, "Not finished: /merge acme/shop#1"));
  CHECK(world.telegram.buzzes() == 1);
  world.relay(world.telegram.press(card, "Merge"));
  CHECK(world.repo.pull(1).merged());
}

TEST_CASE("Rework pressed outside Actions starts a run, which claims the work") {
  Phone world;
  world.use_pat();
  world.script_dispute();
  world.reviewed();
  const auto calls = world.models.calls().size();
  world.telegram.press(world.telegram.last(), "Rework");
  world.drain();
  CHECK(world.models.calls().size() == calls);
  const auto started = world.step(world.github.last_event("repository_dispatch")).expect();
  CHECK(contains(started.outputs.at("work"), "rework"));
}

TEST_CASE("a receiver that is killed at any point loses and repeats nothing") {
  Phone world;
  world.reviewed();
  world.telegram.press(world.telegram.last(), "Merge");
  std::atomic<rig::Process*> receiver = nullptr;
  const auto kill = [&] {
    rig::wait_until([&] { return receiver != nullptr; });
    receiver.load()->signal();
  };
  auto& github = world.github.server;
  SECTION("having fetched the update") { world.telegram.server.once_after(request_to("POST", "getUpdates"), kill); }
  SECTION("having begun") { github.once_after(request_to("POST", "git-receive-pack"), kill); }
  SECTION("having commented") { github.once_after(request_to("POST", "/comments"), kill); }
  SECTION("having merged") { github.once_after(request_to("PUT", "/merge"), kill); }
  SECTION("having edited the message") {
    world.telegram.server.once_after(request_to("POST", "editMessageText"), kill);
  }
  SECTION("before confirming") {
    world.telegram.server.once_before(request_to("POST", "getUpdates", "\"offset\":9"), kill);
    world.telegram.server.inject(request_to("POST", "getUpdates", "\"offset\":9"), {.drop = true});
  }
  const auto first = world.start({"telegram"});
  receiver = first.get();
  first->wait().expect(137);
  github.wait_idle();

  world.drain();
  CHECK(world.repo.pull(1).merged());
  CHECK(world.relayed_commands(1) == 1);
  CHECK(github.count(request_to("PUT", "/merge")) == 1);
  CHECK(world.telegram.messages().front().text.starts_with("Merged"));
  CHECK_FALSE(world.state()["outbox"].contains("pending"));
  CHECK(world.telegram.unconfirmed() == 0);
}

TEST_CASE("a dry run leaves the press with Telegram") {
  Phone world;
  world.reviewed();
  world.telegram.press(world.telegram.last(), "Merge");
  world.github.server.clear_log();
  CHECK(world.drain({"--dry-run"}).says("Would ask to merge acme/shop#1"));
  CHECK(world.github.server.count(standin::is_write) == 0);
  CHECK(world.telegram.toasts().empty());
  CHECK(world.telegram.unconfirmed() == 1);
}

}  // namespace phone
