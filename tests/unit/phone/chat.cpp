#include "core/chat.hpp"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>

#include "core/text.hpp"
#include "notify/buttons.hpp"

namespace cs {
namespace {

const std::vector<RepoName> one_repo{RepoName("acme/shop")};
const std::vector<RepoName> hub_repos{RepoName("acme/shop"), RepoName("acme/api"), RepoName("other/api")};
const Subject shop_12{RepoName("acme/shop"), 12};

}  // namespace

TEST_CASE("a pull request can be named as people name one") {
  for (const char* typed : {"/merge 12", " /Merge  #12 \n", "/merge@shop_bot 12", "/merge\u00a012", "/merge shop 12",
                            "/merge Shop#12", "/merge acme/shop #12", "/merge PR 12", "/merge 12.",
                            "/merge https://github.example/acme/shop/pull/12/files#diff-1"}) {
    INFO(typed);
    const auto command = parse_chat(typed, one_repo).value();
    CHECK(command.verb == ChatVerb::merge);
    CHECK(command.subject == shop_12);
  }
  CHECK(parse_chat("/approve 12 ABCDEF1", one_repo)->commit == "abcdef1");
  CHECK(parse_chat("/rework 12: keep\nthe lines", one_repo)->text == "keep\nthe lines");
  CHECK(parse_chat("/rework add 2 tests", hub_repos, shop_12)->text == "add 2 tests");
  CHECK_FALSE(parse_chat("please /merge 12", one_repo));
}

TEST_CASE("an ambiguous command is refused") {
  for (const char* typed :
       {"/merge", "/merge 12", "/merge api#12", "/merge web#12", "/merge shop#0", "/merge shop#12 13",
        "/merge shop#12 not yet", "/merge shop#99999999999", "/do", "/reset", "/", "/status what"}) {
    INFO(typed);
    CHECK_THROWS_AS(parse_chat(typed, hub_repos), Error);
  }
  CHECK_THROWS_AS(parse_chat("/merge 13", one_repo, shop_12), Error);
}

TEST_CASE("the longest name and number fit a button, and damaged data is no press") {
  const std::vector<RepoName> served{RepoName(std::string(39, 'o') + "/" + std::string(100, 'n'))};
  const Notice notice{.subject = Subject{served[0], 2'147'483'647},
                      .head = Sha(std::string(40, 'a')),
                      .buttons = {CommandKind::merge},
                      .commands_seen = 99'999};
  const json::Document keyboard(notify::keyboard_of(notice, true).dump(), "keyboard");
  const std::string data = keyboard["inline_keyboard"].at(0).at(0)["callback_data"].str();
  CHECK(data.size() <= 64);
  const auto press = notify::read_press(data, served).value();
  CHECK(press.subject == notice.subject);
  CHECK(press.head == notice.head);
  CHECK_FALSE(notify::read_press(data, one_repo));
  for (std::size_t cut = 0; cut + 4 < data.size(); ++cut) CHECK_FALSE(notify::read_press(data.substr(0, cut), served));
}

}  // namespace cs
