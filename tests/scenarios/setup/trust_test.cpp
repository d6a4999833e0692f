// Whose receipts and commands count, and how tokens are used.
#include "installed.hpp"

namespace {

struct Reviewed : rig::World {
  standin::gh::Event opened = repo.open_pull();
  int number = opened.number;

  rig::Json explain(const rig::Env& more = {}) const {
    return run({"explain", "--pr", "1", "--format", "json"}, {.env = more}).expect().json();
  }
};

}  // namespace

TEST_CASE("a receipt is void once another account edits it, or where it is pinned to another commit") {
  Reviewed world;
  world.step(world.opened).expect();
  REQUIRE(world.explain()["verdict"] == "approve");
  auto& review = world.repo.pull(world.number).reviews.at(0);
  SECTION("edited") { world.repo.edit_comment(review.id, review.body, "contributor"); }
  SECTION("pinned elsewhere") { review.commit = world.repo.tip(); }
  CHECK(world.explain()["verdict"].is_null());
}

TEST_CASE("with an App, a receipt posted by a job's token does not count") {
  Reviewed world;
  world.step(world.opened).expect();
  world.use_app();
  world.step(world.opened).expect();
  REQUIRE(world.repo.pull(world.number).reviews.size() == 2);

  world.repo.pull(world.number).reviews.pop_front();
  const rig::Env personal{{"COUNTERSIGN_APP_ID", ""}, {"COUNTERSIGN_APP_PRIVATE_KEY", ""}};
  CHECK(world.explain(personal)["verdict"].is_null());
  world.configure("[github]\naccounts = ['@Countersign-App[bot]']\n");
  CHECK(world.explain(personal)["verdict"] == "approve");
}

TEST_CASE("a command counts only in its writer's own words") {
  Reviewed world;
  const auto comment = world.repo.comment(world.number, "Looks fine");
  world.repo.edit_comment(comment.id, "/hold", "other[bot]");
  world.repo.comment(world.number, "/hold", "triager");
  world.repo.comment(world.number,
                     "<!-- countersign:relay:k -->\n<!-- countersign:command "
                     R"({"kind":"hold","by":"x","head":"","finding":"","text":"","key":"k"} -->)",
                     "stranger");
  CHECK(world.explain()["phase"] == "review");
  world.repo.edit_comment(comment.id, "/hold", "maintainer");
  CHECK(world.explain()["phase"] == "ignored");
  CHECK(world.github.server.count(standin::request_to("GET", "/permission")) == 0);
}

TEST_CASE("past 100 collaborators, a login's permission is asked for once") {
  Reviewed world;
  for (int i = 0; i < 100; ++i) world.repo->collaborators["a-member-" + std::to_string(i)] = standin::gh::Access::read;
  world.repo.comment(world.number, "/resume");
  world.repo.comment(world.number, "/hold");
  CHECK(world.explain()["phase"] == "ignored");
  CHECK(world.github.server.count(standin::request_to("GET", "/permission")) == 1);
}

TEST_CASE("a page that cannot be read leaves the pull request unknown") {
  Reviewed world;
  for (int i = 0; i < 101; ++i) world.repo.comment(world.number, "Nice");
  world.github.server.inject(standin::request_to("POST", "/graphql", "MoreOfPull"), {.status = 403},
                             standin::Server::always);
  CHECK(world.explain()["phase"] == "unknown");
}

TEST_CASE("a short rate limit is waited out, and a long one is reported at once") {
  Reviewed world;
  world.github.server.inject(standin::is_api, {.status = 429, .retry_after = 0});
  CHECK(world.explain()["phase"] == "review");
  world.github.server.inject(standin::is_api, {.status = 403, .retry_after = 3000}, standin::Server::always);
  CHECK(world.run({"explain", "--pr", "1"}).expect(3).says("rate limit lifts in 50 min"));
}

TEST_CASE("inline comments that GitHub refuses move into the body") {
  Reviewed world;
  world.models.script("", "findings",
                      {standin::reply::answer({{"findings",
                                                {{{"path", "src/cart.py"},
                                                  {"line", 2},
                                                  {"severity", "blocker"},
                                                  {"title", "Wrong"},
                                                  {"body", "Fails on nothing."}}}}})});
  world.github.server.inject(standin::request_to("POST", "/reviews", "\"comments\":"), {.status = 422});
  world.step(world.opened).expect();
  const auto& reviews = world.repo.pull(world.number).reviews;
  REQUIRE(reviews.size() == 1);
  CHECK(reviews[0].comments.empty());
  CHECK(rig::contains(reviews[0].body.substr(reviews[0].body.find('\n')), "Fails on nothing."));
}

TEST_CASE("a review outlives the reviewer's token, as a comment") {
  Reviewed world;
  world.env["COUNTERSIGN_REVIEWER_TOKEN"] = "an-expired-dummy-token";
  CHECK(world.step(world.opened).expect().says("The reviewer's token was refused"));
  CHECK(world.repo.pull(world.number).reviews.at(0).state == "COMMENTED");
}

TEST_CASE("an App's token names one repository, and is renewed when it is about to expire") {
  Reviewed world;
  world.use_app();
  const auto minting = standin::request_to("POST", "/access_tokens");
  world.explain();
  REQUIRE(world.github.server.count(minting) == 1);
  CHECK(world.github.server.log(minting)[0].request.json()["repositories"] == rig::Json{"shop"});

  world.github.server.clear_log();
  world.github.site.app.token_seconds = 300;
  CHECK(world.step(world.opened).expect().outputs.at("verdict") == "approve");
  CHECK(world.github.server.count(minting) > 1);

  world.github.site.app.repos = {"acme/other"};
  CHECK(world.run({"explain", "--pr", "1"}).expect(3).says("is not installed on acme/shop"));
  CHECK(world.run({"explain", "--pr", "1"}, {.env = {{"COUNTERSIGN_APP_PRIVATE_KEY", "not a key at all"}}})
            .expect(2)
            .says(".pem"));
}
