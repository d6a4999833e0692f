#include "phone.hpp"

namespace phone {

TEST_CASE("the commands that only read") {
  Phone world;
  world.reviewed({.title = awkward_title});
  world.repo.open_pull({.title = "Still a draft", .draft = true});
  CHECK(world.ask("/status").starts_with("2 open pull requests, 1 waiting for you"));
  CHECK(contains(world.ask("/LIST@shop_bot"), "shop#2 Still a draft"));
  const auto pending = world.ask("/pending");
  CHECK(contains(pending, "Approved · shop#1 " + awkward_title));
  CHECK_FALSE(contains(pending, "draft"));
  CHECK(world.telegram.last().live == Labels{});
  CHECK(world.ask("/status #1").starts_with("Approved · shop#1"));
  CHECK(contains(world.ask("/scores"), "codex"));
  CHECK(contains(world.ask("/digest"), "claude"));
  CHECK(contains(world.ask("/start"), "/rework 12"));
  CHECK(contains(world.ask("/merg 1"), "Did you mean /merge"));
  CHECK(contains(world.ask("/merge 99"), "99"));
  CHECK(world.telegram.buzzes() == 0);
  CHECK(world.relayed_commands(1) == 0);
}

TEST_CASE("strangers, other chats, other bots, forwards and prose get no answer") {
  Phone world;
  world.telegram.say("/status", Telegram::stranger);
  world.telegram.say("/status", Telegram::maintainer, {{"chat", {{"id", -5}, {"type", "group"}}}});
  world.telegram.say("/status@other_bot");
  world.telegram.say("/status", Telegram::maintainer, {{"forward_origin", {{"type", "hidden_user"}}}});
  world.telegram.say("looks good, merge 1");
  CHECK(world.drain({"--format", "json"}).json()["updates"].size() == 5);
  CHECK(world.telegram.messages().empty());
  CHECK(world.telegram.unconfirmed() == 0);

  world.telegram.say("/help", Telegram::maintainer, {{"chat", {{"id", Telegram::maintainer}, {"type", "private"}}}});
  world.drain();
  CHECK(world.telegram.last().chat == Telegram::maintainer);
}

TEST_CASE("/merge holds for the commit that the chat showed when it was typed") {
  Phone world;
  world.reviewed();
  SECTION("which is the head") { CHECK(world.ask("/merge 1").starts_with("Recorded: merge acme/shop#1")); }
  SECTION("in a reply to the pull request's message") {
    world.telegram.say("/merge", Telegram::maintainer,
                       {{"reply_to_message", {{"message_id", world.telegram.last().id}}}});
    world.drain();
  }
  SECTION("and asks where the message has moved on since") {
    world.telegram.say("/merge 1", Telegram::maintainer, {{"date", std::time(nullptr) - 3600}});
    world.drain();
    CHECK(contains(world.telegram.last().text, "confirm that you mean commit"));
    REQUIRE(world.relayed_commands(1) == 0);
    world.telegram.press(world.telegram.last(), "Merge");
    world.drain();
  }
  SECTION("or for the one that it names") {
    CHECK(contains(world.ask("/merge 1 0000000"), "Nothing was done"));
    REQUIRE(world.relayed_commands(1) == 0);
    world.ask("/merge shop#1 " + world.repo.pull(1).head.substr(0, 8));
  }
  CHECK(world.repo.pull(1).merged());
}

TEST_CASE("/review of a fork needs its commit confirmed, and the review runs in Actions") {
  Phone world;
  world.repo.open_pull({.by = "stranger", .fork = true});
  CHECK(contains(world.ask("/rework 1 tidy up"), "never write to a fork"));
  CHECK(contains(world.ask("/review 1"), "confirm"));
  CHECK(contains(world.ask("/review 1 " + world.repo.pull(1).head.substr(0, 7)), "confirm"));
  world.telegram.press(world.telegram.last(), "Review");
  world.drain();
  CHECK(world.models.calls().empty());
  world.step(world.github.last_event("repository_dispatch")).expect();
  CHECK(world.repo.pull(1).reviews.size() == 1);
}

TEST_CASE("the text of /rework cannot smuggle in a second command") {
  Phone world;
  world.reviewed();
  world.ask("/rework 1 rename it\n```\n/hold\n--> @everyone");
  CHECK(contains(world.repo.issue(1).comments.back().body, "rename it"));
  CHECK(world.run({"explain", "--pr", "1", "--format", "json"}).json()["phase"] == "rework");
}

TEST_CASE("/dismiss settles one finding, and the receiver can then merge") {
  Phone world;
  world.use_pat();
  world.script_dispute();
  world.reviewed();
  const auto card = world.telegram.last().text;
  const auto id = card.substr(card.find("• ") + std::string("• ").size(), 6);
  CHECK(contains(world.ask("/dismiss 1 000000 no such thing"), "no open finding"));
  CHECK(contains(world.ask("/dismiss 1 " + id + " the form requires a price"), "Approved and green"));
  CHECK(contains(world.repo.pull(1).reviews.back().body, "the form requires a price"));
  world.ask("/merge 1");
  CHECK(world.repo.pull(1).merged());
}

TEST_CASE("/reset clears a breaker") {
  Phone world;
  for (const std::string id : {"a", "b", "c"})
    world.run({"record", "--agent", "codex", "--build", "fail", "--id", id}).expect();
  CHECK(contains(world.ask("/reset gemini"), "claude"));
  CHECK(world.ask("/reset Codex") == "codex may work again");
  CHECK(world.run({"scores", "--format", "json"}).json()["agents"]["codex"]["breaker"] == "closed");
}

TEST_CASE("an update that could not be finished stays with Telegram") {
  Phone world;
  world.telegram.say("/help");
  world.telegram.server.inject(request_to("POST", "sendMessage"), {.status = 502});
  world.run({"telegram"}).expect(3);
  CHECK(world.telegram.unconfirmed() == 1);
  world.drain();
  CHECK(world.telegram.messages().size() == 1);
}

TEST_CASE("updates past Telegram's page of 100 are taken, and an endless reply is refused") {
  Phone world;
  for (int count = 0; count < 100; ++count) world.telegram.say("chatter");
  world.telegram.server.inject(request_to("POST"), {.status = 200, .body = std::string(17 << 20, ' ')});
  CHECK(world.run({"telegram"}).expect(3).says("larger than"));
  CHECK(world.ask("/help").starts_with("Commands"));
  CHECK(world.telegram.unconfirmed() == 0);
}

TEST_CASE("--follow outlasts an outage, and gives way to a second receiver") {
  Phone world;
  world.telegram.server.inject(request_to("POST", "getUpdates"), {.status = 502});
  const auto follower = world.start({"telegram", "--follow"});
  for (const std::size_t answers : {1, 2}) {
    world.telegram.say("/help");
    rig::wait_until([&] { return world.telegram.messages().size() == answers && world.telegram.unconfirmed() == 0; });
  }
  rig::wait_until([&] { return world.telegram.polling() == 1; });
  CHECK(world.drain().says("No updates"));
  const auto ended = follower->wait().expect(3);
  CHECK(ended.says("stop the other one"));
  CHECK_FALSE(ended.says("dummy-"));

  world.telegram.has_webhook = true;
  CHECK(world.run({"telegram"}).expect(3).says("webhook is active"));
  CHECK(world.run({"telegram", "--follow"}, {.env = {{"TELEGRAM_BOT_TOKEN", "1:dummy-wrong"}}})
            .expect(3)
            .says("TELEGRAM_BOT_TOKEN"));
}

}  // namespace phone
