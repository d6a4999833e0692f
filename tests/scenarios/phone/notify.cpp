#include "phone.hpp"

namespace phone {
namespace {

struct Channels : rig::Sandbox {
  Telegram telegram;
  standin::Webhooks hooks;
  Channels() {
    use(telegram);
    use(hooks);
  }
};

}  // namespace

TEST_CASE("notify shows a title as typed on every channel, and pings nobody") {
  Channels box;
  box.run({"notify", "--title", awkward_title, "--body", "*a* `b`\r\n# c https://example.invalid", "--severity",
           "Error", "--meta", "project=a=b, c", "--file", "log/notices.jsonl"})
      .expect();

  const std::string shown = awkward_title + "\n*a* `b`\n# c https://example.invalid\n\nproject: a=b, c";
  CHECK(box.telegram.last().text == "❗ " + shown);
  CHECK(box.telegram.last().live == Labels{});
  for (const auto& messages : {box.hooks.slack(), box.hooks.discord()}) {
    REQUIRE(messages.size() == 1);
    CHECK(messages[0].text == "❗ " + shown);
    CHECK_FALSE(messages[0].pings);
  }
  const Json line = Json::parse(rig::read_file(box.cwd / "log/notices.jsonl"));
  CHECK(line["title"] == awkward_title);
  CHECK(line["level"] == "error");
  CHECK(line["meta"] == Json{{"project", "a=b, c"}});
}

TEST_CASE("notify keeps a huge message within each channel's limits, and keeps its fields") {
  Channels box;
  for (const std::string piece : {"🎉", "\"", "_", "@a ", "\xe9"}) {
    std::string huge;
    while (huge.size() < 40'000) huge += piece;
    box.run({"notify", "--title", huge, "--body", huge, "--meta", "project=shop"}).expect();
    CHECK(contains(box.telegram.last().text, "…\n\nproject: shop"));
    CHECK(box.telegram.last().live == Labels{});
    CHECK(contains(box.hooks.slack().back().text, "project: shop"));
    CHECK(contains(box.hooks.discord().back().text, "project: shop"));
  }
}

TEST_CASE("notify sends where it can, and says what to fix elsewhere") {
  Channels box;
  const auto result =
      box.run({"notify", "--title", "Down", "--channels", "Slack, telegram,"}, {.env = {{"SLACK_WEBHOOK_URL", ""}}});
  CHECK(result.expect(2).says("set SLACK_WEBHOOK_URL"));
  CHECK(box.telegram.messages().size() == 1);
  CHECK(box.hooks.discord().empty());

  CHECK(
      box.run({"notify", "--title", "Down"}, {.env = {{"TELEGRAM_CHAT_ID", "5"}}}).expect(3).says("TELEGRAM_CHAT_ID"));
  CHECK(box.run({"notify", "--title", "Down", "--channels", "slak"}).expect(2).says("slack"));
  CHECK(box.run({"notify", "--title", "Down", "--meta", "shop"}).expect(2).says("key=value"));
  CHECK(box.run({"notify", "--title", " "}).expect(2).says("--title"));
}

TEST_CASE("a chat that the bot cannot write to is named with its fix") {
  Channels box;
  const rig::Args notify{"notify", "--title", "Down (/merge)", "--channels", "telegram"};
  CHECK(box.run(notify, {.env = {{"TELEGRAM_CHAT_ID", std::to_string(Telegram::upgraded_group)}}})
            .expect(3)
            .says("set TELEGRAM_CHAT_ID to " + std::to_string(Telegram::group)));
  box.telegram.server.inject(
      request_to("POST"),
      {.status = 400, .body = R"({"description":"Bad Request: not enough rights to send text messages to the chat"})"});
  CHECK(box.run(notify).expect(3).says("let the bot post there"));
  box.run(notify).expect();
  CHECK(box.telegram.last().live == Labels{});
}

TEST_CASE("notify falls back on the console, and a dry run sends nothing") {
  CHECK(rig::Sandbox().run({"notify", "--title", "Hello", "--meta", "a=b"}).expect().out == "Hello\na: b\n");
  Channels box;
  CHECK(box.run({"notify", "--title", "Hello", "--dry-run"}).expect().says("Would send to discord"));
  CHECK(box.telegram.server.count() + box.hooks.server.count() == 0);
}

TEST_CASE("a short 429 is waited out, and a long one is not") {
  Channels box;
  box.telegram.throttle(0, 2);
  box.run({"notify", "--title", "Hello", "--channels", "telegram"}).expect();
  CHECK(box.telegram.messages().size() == 1);
  box.telegram.throttle(600);
  CHECK(box.run({"notify", "--title", "Hello", "--channels", "telegram"}).expect(3).says("retry after 600"));
  CHECK(box.telegram.server.count() == 4);
}

TEST_CASE("no failure and no message shows the bot token or a webhook's URL") {
  Channels box;
  const auto echo_path = [](const standin::Request& request, standin::Response& response) {
    response = {502, "<html>Bad gateway for " + request.path + "</html>"};
  };
  SECTION("a proxy quotes the path") {
    box.telegram.server.after(echo_path);
    box.hooks.server.after(echo_path);
  }
  SECTION("the connection drops") {
    box.telegram.server.inject(request_to("POST"), {.drop = true}, standin::Server::always);
    box.hooks.server.inject(request_to("POST"), {.drop = true}, standin::Server::always);
  }
  SECTION("the token is mistyped") { box.env["TELEGRAM_BOT_TOKEN"] += " dummy-more"; }

  const auto result = box.run(
      {"notify", "--title", box.env["SLACK_WEBHOOK_URL"], "--body", box.env["TELEGRAM_BOT_TOKEN"], "--format", "json"});
  INFO(result);
  CHECK(result.exit_code == 3);
  CHECK_FALSE(result.says("dummy-"));
  for (const auto& exchange : box.hooks.server.log()) CHECK_FALSE(contains(exchange.request.body, "dummy"));
}

}  // namespace phone
