// What GitHub withholds, cuts off, redirects and refuses.
#include <catch2/generators/catch_generators.hpp>

#include "scenarios/pulls/story.hpp"
#include "standin/github/api.hpp"

TEST_CASE("a check suite whose App is hidden does not hold up a merge") {
  Story story({.labels = {merge_label}});
  story.github.api().fields["CheckSuite.app"] = [](const standin::gh::Value&, const rig::Json&) -> standin::gh::Value {
    throw standin::gh::Refusal(403, "Resource not accessible by integration");
  };
  story.repo.pass_ci(story.number);
  CHECK(story.phase_after(story.opened) == "done");
}

TEST_CASE("beside a fine-grained token, the job's token reads the checks") {
  Story story({.labels = {merge_label}});
  story.repo->is_private = true;
  const std::string token = "github_pat_standin";
  story.github.site.tokens[token] = {.login = "automation",
                                     .permissions = rig::Env{{"actions", "read"},
                                                             {"contents", "write"},
                                                             {"issues", "write"},
                                                             {"pull_requests", "write"},
                                                             {"statuses", "write"}}};
  story.env["COUNTERSIGN_TOKEN"] = token;
  story.repo.pass_ci(story.number);
  CHECK(story.phase_after(story.opened) == "done");
  CHECK(story.pull().merged_by == "automation");
}

TEST_CASE("a writer whom the list of collaborators leaves out can hold a pull request") {
  Story story;
  story.github.api().fields["Repository.collaborators"] = [](const standin::gh::Value&, const rig::Json&) {
    return standin::gh::Value(
        rig::Json::parse(R"({"edges": [{"permission": "ADMIN", "node": {"login": "maintainer"}}]})"));
  };
  story.repo.comment(story.number, "/hold", "contributor");
  CHECK(story.explain()["phase"] == "ignored");
}

TEST_CASE("open pull requests are listed in smaller pages where GitHub gives up on a large one") {
  Story story;
  const std::string reply = GENERATE(
      R"({"errors": [{"type": "RESOURCE_LIMITS_EXCEEDED"}]})",
      R"({"data": {"repository": {"pullRequests": {"nodes": [null]}}}, "errors": [{"type": "RESOURCE_LIMITS_EXCEEDED",
          "path": ["repository", "pullRequests", "nodes", 0, "comments"]}]})");
  story.github.server.inject(request_to("POST", "/graphql", R"("first":25)"), {.status = 200, .body = reply},
                             standin::Server::always);
  story.run({"reconcile"}).expect();
  CHECK(story.pull().reviews.size() == 1);
  CHECK(story.github.server.count(request_to("POST", "/graphql", R"("first":5)")) == 1);
}

TEST_CASE("where the list of commits stops short of the head, the head's own checks count") {
  Story story({.labels = {merge_label}});
  story.repo.pass_ci(story.number);
  story.github.api().fields["PullRequest.commits"] = [&](const standin::gh::Value& pull, const rig::Json& args) {
    auto first = pull.fields("repository", {}).fields("object", {{"oid", story.opened.sha}});
    const standin::gh::Value node("PullRequestCommit", [first](const std::string&, const rig::Json&) { return first; });
    return standin::gh::connection("PullRequestCommit", {node}, args);
  };
  const auto pushed = story.repo.push(story.number, {{"src/tax.py", "RATE = 0.2\n"}});
  CHECK(story.phase_after(pushed) == "waiting");

  for (int i = 0; i < 100; ++i)
    story.repo->statuses.push_back(
        {.id = i, .sha = pushed.sha, .context = std::to_string(i), .state = "success", .at = 1});
  story.repo.set_status(pushed.sha, "on the second page", "pending");
  CHECK(story.explain()["phase"] == "waiting");
  CHECK(story.phase_after(story.repo.set_status(pushed.sha, "on the second page", "success")) == "done");
}

TEST_CASE("a list past its limit leaves the pull request unknown") {
  Story story;
  for (int id = 1; id <= 5001; ++id) story.pull().comments.push_back({id, "stranger", "Hello", 1});
  story.github.server.inject(request_to("POST", "/graphql", "MoreOfPull"),
                             {.status = 200, .body = R"({"data": {"repository": {"pullRequest":
          {"comments": {"nodes": [], "pageInfo": {"hasNextPage": true, "endCursor": "stuck"}}}}}})"},
                             2);
  CHECK(rig::contains(story.explain()["reason"].get<std::string>(), "a new cursor"));
  CHECK(rig::contains(story.explain()["reason"].get<std::string>(), "more than 5000 comments"));
}

TEST_CASE("GraphQL's rate limit comes as a 200: a short one is waited out, and after a long one nothing is asked") {
  Story story;
  standin::Fault limited{.status = 200,
                         .body = R"({"errors": [{"type": "RATE_LIMITED", "message": "API rate limit exceeded"}]})",
                         .retry_after = 0};
  story.github.server.inject(standin::is_api, limited);
  CHECK(story.explain()["phase"] == "review");

  limited.retry_after.reset();
  limited.headers = {{"X-RateLimit-Remaining", "0"}, {"X-RateLimit-Reset", std::to_string(std::time(nullptr) + 3000)}};
  const auto listing = request_to("POST", "/graphql", "OpenPulls");
  story.github.server.inject(listing, limited, standin::Server::always);
  story.github.server.clear_log();
  CHECK(story.run({"reconcile"}).expect(3).says("rate limit lifts in"));
  CHECK(story.github.server.log(standin::is_api).back().faulted);
  CHECK(story.github.server.count(listing) == 1);
}

TEST_CASE("a write follows a renamed repository, but never to another host") {
  Story story;
  const auto redirect_to = [&](const std::string& api) {
    story.github.server.inject(request_to("POST", "/reviews"),
                               {.status = 307, .headers = {{"Location", api + "/repos/acme/shop/pulls/1/reviews"}}});
  };
  SECTION("on GitHub") {
    redirect_to(story.github.site.api_url);
    CHECK(story.step(story.opened).expect().outputs.at("verdict") == "approve");
  }
  SECTION("elsewhere") {
    redirect_to(story.nowhere.url());
    CHECK(story.step(story.opened).expect(3).says("HTTP 307"));
    CHECK(story.nowhere.count() == 0);
  }
}

TEST_CASE("an error that quotes a long token shows no part of it") {
  Story story;
  const auto token = story.env["GITHUB_TOKEN"] = story.github.actions_token("acme/shop");
  story.github.server.inject(standin::is_api, {.status = 401, .body = rig::Json{{"message", "Not " + token}}.dump()},
                             standin::Server::always);
  CHECK_FALSE(story.run({"explain", "--pr", "1"}).expect(3).says(token.substr(0, 40)));
}

TEST_CASE("no request names a version of the API, which GitHub would retire") {
  Story story;
  story.step(story.opened).expect();
  CHECK(story.github.server.count(
            [](const standin::Request& request) { return !request.header("x-github-api-version").empty(); }) == 0);
}

TEST_CASE("a status leaves out the emoji and the length that GitHub would refuse") {
  Story story;
  story.approve_and_pass();
  story.repo.ci(story.opened.sha, {.name = "🧪 tests " + std::string(200, 'x'), .conclusion = "failure"});
  const auto queued = story.repo.commit("gh-readonly-queue/main/pr-1-abc", {{"NEWS", "Soon\n"}}).sha;
  story.step(story.repo.dispatch("merge-group", {{"pr", story.number}})).expect();
  const auto status = story.repo.status(queued).value();
  CHECK(status.state == "failure");
  CHECK(rig::contains(status.description, " tests x"));
}

TEST_CASE("a pull request in a stack is left to a person, since merging it would merge those below") {
  Story story({.labels = {merge_label}});
  story.github.server.inject(
      request_to("PUT", "/merge"),
      {.status = 403, .body = R"({"message": "Merging stacked PRs via this endpoint is not supported."})"});
  story.repo.pass_ci(story.number);
  const auto result = story.step(story.opened).expect();
  CHECK(result.outputs.at("phase") == "blocked");
  CHECK(result.says("stacked"));
}

TEST_CASE("an event larger than any that GitHub sends is refused") {
  rig::Sandbox box;
  rig::write_file(box.dir / "event.json", "");
  std::filesystem::resize_file(box.dir / "event.json", 26 << 20);
  const rig::Env env{{"GITHUB_EVENT_NAME", "issues"}, {"GITHUB_EVENT_PATH", box.dir / "event.json"}};
  CHECK(box.run({"step"}, {.env = env}).expect(2).says("larger than"));
}
