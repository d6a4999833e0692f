// What publish does with a result that it cannot trust, and with being run again.
#include <atomic>

#include "workshop.hpp"

TEST_CASE("running a job again neither spends nor publishes again") {
  Workshop shop;
  auto order = shop.claim_one(shop.labelled_issue());
  CHECK(order.work({{"COUNTERSIGN_TOKEN", shop.env.at("COUNTERSIGN_TOKEN")}}).expect(2).says("read-only"));
  CHECK(order.work({{"GITHUB_RUN_ATTEMPT", "2"}}).expect(3).says("nothing is spent"));
  CHECK(order.work({{"COUNTERSIGN_DIGEST", "0"}}).expect(3).says("not the file"));
  order.work().expect();
  CHECK(order.publish({{"GITHUB_RUN_ID", "1"}}).expect(3).says("another run"));
  order.publish().expect();
  CHECK(order.work().expect(3).says("has ended"));
  CHECK(order.publish().expect().says("has ended"));
  CHECK(shop.prompts("claude").size() == 1);
  CHECK(shop.commits_on("fix/1-claude") == 1);
}

TEST_CASE("a forged result is refused, and its cost is bounded") {
  Workshop shop;
  auto order = shop.claim_one(shop.labelled_issue());
  order.work().expect();
  std::string expected;
  double cost = 5;
  SECTION("a workflow") {
    order.forge([](Json& result) {
      result["edits"][0]["path"] = "LmdpdGh1Yi93b3JrZmxvd3MveC55bWw=", result["cost_usd"] = 1e12;
    });
    expected = ".github/workflows/x.yml", cost = 20;
  }
  SECTION("a refund") {
    order.forge([](Json& result) { result["cost_usd"] = -100; }), expected = "0 or more";
  }
  SECTION("another lease's") {
    order.forge([](Json& result) { result["lease"] = "0"; }), expected = "another lease";
  }
  SECTION("swapped after the job") { rig::write_file(order.result_file(), "{}"), expected = "not the file"; }
  SECTION("too large") { std::filesystem::resize_file(order.result_file(), 33 << 20), expected = "could not finish"; }
  SECTION("none") { order.upload.clear(), expected = "left no result"; }
  const auto published = order.publish().expect();
  INFO(published);
  CHECK(published.says(expected));
  CHECK(shop.repo.tip("fix/1-claude").empty());
  CHECK(shop.record(1)["spent_usd"] == cost);
}

TEST_CASE("a change that claims to have been free is charged for") {
  Workshop shop;
  auto order = shop.claim_one(shop.labelled_issue());
  order.work().expect();
  order.forge([](Json& result) { result["cost_usd"] = 0; });
  order.publish().expect();
  CHECK(shop.record(2)["spent_usd"] > 0);
}

TEST_CASE("a forged review is posted as incomplete") {
  Workshop shop;
  shop.install("reviewer", R"(#!/bin/sh
cat >/dev/null
echo '{"findings": [{"path": "src/cart.py", "line": 2, "quote": "", "severity": "blocker", "title": "Tax is left out", "body": "Too cheap.", "suggestion": null, "severe": false, "reverses": null}], "earlier": []}'
)");
  shop.configure("[agents.local]\ncommand = ['reviewer']\n[review]\nreviewers = ['local']");
  auto order = shop.claim_one(shop.repo.open_pull());
  CHECK(order.work().expect().says("request-changes"));
  order.forge([](Json& result) { result["review"]["verdict"] = "approve"; });
  SECTION("with a verdict of its own") {}
  SECTION("with its blocker dismissed") {
    order.forge([](Json& result) { result["review"]["findings"][0]["status"] = "dismissed"; });
  }
  SECTION("of another commit") {
    order.forge(
        [&](Json& result) { result["review"]["findings"].clear(), result["review"]["head"] = shop.repo.tip(); });
  }
  CHECK(order.publish().expect().says("was not accepted"));
  CHECK(shop.repo.status(shop.repo.pull(1).head)->state != "success");
}

TEST_CASE("the issue's title and the agent's words are only text in the commit") {
  Workshop shop;
  shop.writes("claude", {good_cart + "; echo 'Fixes #9 [skip ci] ::error::x'"});
  const std::string title = "fix(cart): ping @everyone about $(id) <b>_é_</b> [skip-review]";
  shop.repo.label(shop.repo.open_issue({.title = title}).number, "agent:claude");
  shop.settle();
  CHECK(shop.repo.pull(2).title == title);
  CHECK(shop.repo.pull(2).reviews.size() == 1);
  const auto written = rig::git(shop.repo->path, {"log", "-1", "--format=%B", "fix/1-claude"}) + shop.repo.pull(2).body;
  CHECK(written.starts_with("fix(cart): ping"));
  CHECK(contains(written, "$(id) <b>_é_</b>"));
  for (const auto* live : {"@everyone", "#9", "[skip ci]"}) CHECK_FALSE(contains(written, live));
}

TEST_CASE("work is dropped where the label was taken off meanwhile") {
  Workshop shop;
  auto order = shop.claim_one(shop.labelled_issue());
  shop.repo.unlabel(1, "agent:claude");
  shop.carry_out(order);
  CHECK(shop.repo.tip("fix/1-claude").empty());
}

namespace {

// Kills publish once GitHub has acted on its nth write. False where it makes fewer.
bool killed_at_write(Workshop& shop, const Order& order, int nth) {
  std::atomic<int> writes = 0;
  std::atomic<rig::Process*> running = nullptr;
  shop.github.server.after([&](const standin::Request& request, standin::Response&) {
    if (!standin::is_write(request) || request.method == "GET" || ++writes != nth) return;
    rig::wait_until([&] { return running != nullptr; });
    running.load()->signal();
  });
  rig::Process process(order.publish_command());
  running = &process;
  const bool killed = process.wait().exit_code == 128 + SIGKILL;
  shop.github.server.wait_idle();
  shop.github.server.behave();
  return killed;
}

}  // namespace

TEST_CASE("publish can be killed after any write, and ends in one commit and one pull request") {
  bool run_again = true;
  SECTION("when it is run again") {}
  SECTION("when it is left to the next run") { run_again = false; }
  int nth = 1;
  for (bool killed = true; killed; ++nth) {
    INFO("write " << nth);
    Workshop shop;
    auto order = shop.claim_one(shop.labelled_issue({merge_label, "agent:claude"}));
    order.work().expect();
    killed = killed_at_write(shop, order, nth);
    if (run_again) order.publish({{"GITHUB_RUN_ATTEMPT", "2"}}).expect();
    order.run.finish();
    for (auto& next : shop.claim(shop.repo.dispatch("route-issue", {{"repo", "acme/shop"}, {"issue", 1}})))
      shop.carry_out(next);

    REQUIRE(shop.repo->pulls.size() == 1);
    CHECK(shop.repo.pull(2).has_label(merge_label));
    CHECK(shop.commits_on("fix/1-claude") == 1);
    CHECK(shop.record(2)["authors"] == Json{"claude"});
    CHECK(shop.prompts("claude").size() == (run_again || nth > 1 ? 1 : 2));
  }
  CHECK(nth > 5);
}

TEST_CASE("a rework whose publish dies after its push is one commit and one round") {
  Workshop shop;
  shop.writes("claude", {"echo BROKEN > cart.py", good_cart});
  const int number = shop.agents_pull();
  auto order = shop.claim_one(shop.github.last_event("pull_request", "opened"));
  order.work().expect();
  REQUIRE(killed_at_write(shop, order, 2));
  REQUIRE(shop.commits_on("fix/1-claude") == 2);
  SECTION("when it is run again") { order.publish().expect(); }
  SECTION("when it is left to the next run") {
    order.run.finish();
    shop.claim(shop.github.last_event("pull_request", "synchronize"));
  }
  CHECK(shop.commits_on("fix/1-claude") == 2);
  CHECK(shop.record(number)["rework_rounds"] == 1);
}
