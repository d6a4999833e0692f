#include "phone.hpp"

namespace phone {

TEST_CASE("a pull request has one silent message from opening to merge, and a line for each event elsewhere") {
  Phone world;
  standin::Webhooks hooks;
  world.use(hooks);
  const auto opened =
      world.repo.open_pull({.title = awkward_title, .branch = "fix/7-codex", .labels = {"auto-merge-when-ready"}});
  world.step(opened).expect();
  CHECK(contains(world.telegram.last().text, "Waiting · shop#1 " + awkward_title));
  CHECK(world.telegram.last().live == Labels{});
  world.step(world.repo.pass_ci(1)).expect();
  REQUIRE(world.repo.pull(1).merged());

  REQUIRE(world.telegram.messages().size() == 1);
  CHECK(world.telegram.last().text.starts_with("Merged"));
  CHECK(world.telegram.last().labels() == Labels{"Open on GitHub"});
  CHECK(world.telegram.buzzes() == 0);

  const int requests = world.telegram.server.count();
  const auto state = world.repo.tip("countersign/state");
  world.step(opened).expect();
  world.run({"reconcile"}).expect();
  CHECK(world.telegram.server.count() == requests);
  CHECK(world.repo.tip("countersign/state") == state);
  for (const auto& messages : {hooks.slack(), hooks.discord()}) {
    Labels news;
    for (const auto& message : messages) news.push_back(message.text.substr(0, message.text.find(" · ")));
    CHECK(news == Labels{"Opened by codex", "Review done", "Build passed", "Merged"});
  }
}

TEST_CASE("a dispute buzzes once, with both sides and five buttons, in place of the old message") {
  Phone world;
  const bool too_old = GENERATE(false, true);
  const int number = world.reviewed();
  world.telegram.messages_are_old = too_old;
  world.script_dispute();
  world.step(world.repo.push(number, {{"src/cart.py", "def total(prices):\n    return sum(prices) + 0\n"}})).expect();
  world.run({"reconcile"}).expect();

  const auto message = world.telegram.last();
  CHECK(world.telegram.buzzes() == 1);
  CHECK(contains(message.text, "May this go in"));
  CHECK(contains(message.text, "claude: sum() fails on None.\ncodex: Callers filter them."));
  CHECK(message.labels() == Labels{"Approve", "Rework", "Hold", "Reject", "Merge", "Open on GitHub"});
  REQUIRE(world.telegram.messages().size() == (too_old ? 2 : 1));
  if (too_old) CHECK(world.telegram.messages().front().labels().empty());
}

TEST_CASE("with no receiver, every button is a link") {
  Phone world;
  world.configure("");
  world.script_dispute();
  world.reviewed();
  const auto message = world.telegram.last();
  REQUIRE(message.labels().size() == 6);
  for (const auto& label : message.labels())
    CHECK(contains(message.button(label).value("url", ""), "/acme/shop/pull/1"));
}

TEST_CASE("the tier says whether an approved pull request is told, and whether it buzzes") {
  const auto [tier, messages, buzzes] =
      GENERATE(table<std::string, std::size_t, int>({{"silent", 0, 0}, {"notify", 1, 0}, {"decision", 1, 1}}));
  Phone world("tier = \"" + tier + "\"\n");
  world.reviewed();
  CHECK(world.telegram.messages().size() == messages);
  CHECK(world.telegram.buzzes() == buzzes);
}

TEST_CASE("a channel's failure costs the step nothing, and only that channel is tried again") {
  Phone world;
  standin::Webhooks hooks;
  world.use(hooks);
  SECTION("an outage") { world.telegram.server.inject(request_to("POST"), {.status = 502}); }
  SECTION("a long throttle") { world.telegram.throttle(600); }
  world.script_dispute();
  world.reviewed();
  CHECK(world.telegram.messages().empty());
  const auto calls = world.models.calls().size();
  const auto on_slack = hooks.slack().size();

  world.run({"reconcile"}).expect();
  CHECK(world.telegram.buzzes() == 1);
  CHECK(hooks.slack().size() == on_slack);
  CHECK(world.models.calls().size() == calls);
  CHECK(world.repo.pull(1).reviews.size() == 1);
  CHECK_FALSE(world.state()["outbox"].contains("pending"));
  CHECK_FALSE(contains(world.state().dump(), "dummy-"));
}

TEST_CASE("a message that someone deleted is sent anew") {
  Phone world;
  world.reviewed();
  world.telegram.erase(world.telegram.last().id);
  if (GENERATE(false, true)) {
    world.telegram.server.inject(request_to("POST", "editMessageText"),
                                 {.status = 400, .body = R"({"description":"Bad Request: MESSAGE_ID_INVALID"})"});
  }
  world.step(world.repo.close(1)).expect();
  REQUIRE(world.telegram.messages().size() == 1);
  CHECK(world.telegram.last().text.starts_with("Closed"));
}

TEST_CASE("in a new chat, the number of an old message is neither edited nor taken for its pull request") {
  Phone world;
  world.reviewed();
  world.env["TELEGRAM_CHAT_ID"] = std::to_string(Telegram::maintainer);
  world.telegram.say("/merge", Telegram::maintainer,
                     {{"chat", {{"id", Telegram::maintainer}, {"type", "private"}}},
                      {"reply_to_message", {{"message_id", world.telegram.last().id}}}});
  world.drain();
  CHECK(contains(world.telegram.last().text, "Name the pull request"));
  world.step(world.repo.close(1)).expect();
  CHECK(world.telegram.last().text.starts_with("Closed"));
  CHECK(world.telegram.server.count(request_to("POST", "editMessageText")) == 0);
}

TEST_CASE("a job that finds another one sending leaves its notice to that one") {
  Phone world;
  const auto other = world.repo.open_pull({.title = "The other"});
  rig::Result inner;
  int sent_meanwhile = -1;
  world.telegram.server.once_before(request_to("POST", "sendMessage"), [&] {
    inner = world.step(other);
    sent_meanwhile = world.telegram.server.count();
  });
  world.reviewed();
  inner.expect();
  CHECK(sent_meanwhile == 0);
  CHECK(world.telegram.messages().size() == 2);
}

TEST_CASE("a breaker trip buzzes once, and the summary comes silently once a day") {
  Phone world;
  for (const std::string id : {"a", "b", "c", "c"}) {
    world.run({"record", "--agent", "codex", "--build", "fail", "--id", id, "--error", "no module " + id}).expect();
  }
  CHECK(contains(world.telegram.last().text, "Breaker tripped: codex is paused"));
  world.step(world.repo.schedule()).expect();
  world.step(world.repo.schedule()).expect();
  REQUIRE(world.telegram.messages().size() == 2);
  CHECK(world.telegram.last().text.starts_with("Daily summary"));
  CHECK(world.telegram.buzzes() == 1);
}

TEST_CASE("an issue on which the agents have stopped buzzes once") {
  Phone world;
  world.use_pat();
  world.repo.open_issue();
  world.step(world.repo.label(1, "agent")).expect();
  world.edit_state([](Json& state) {
    state["repos"]["acme/shop"]["subjects"]["1"]["work"]["question"] = {
        {"text", "Which cart?"}, {"at", state["repos"]["acme/shop"]["subjects"]["1"]["touched_at"]}};
  });
  for (int pass = 0; pass < 2; ++pass) world.run({"reconcile"}).expect();
  CHECK(world.telegram.buzzes() == 1);
  CHECK(contains(world.telegram.last().text, "issue shop#1\nWhich cart?"));
}

TEST_CASE("a dry run and a draft announce nothing") {
  Phone world;
  world.step(world.repo.open_pull(), {"--dry-run"}).expect();
  world.step(world.repo.open_pull({.draft = true})).expect();
  CHECK(world.telegram.server.count() == 0);
}

}  // namespace phone
