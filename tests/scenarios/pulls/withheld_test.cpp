// What GitHub keeps from some tokens, and queries that it gives up on.
#include "standin/github/api.hpp"
#include "story.hpp"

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
  story.github.server.inject(request_to("POST", "/graphql", R"("first":25)"),
                             {.status = 200, .body = R"({"errors": [{"type": "RESOURCE_LIMITS_EXCEEDED"}]})"},
                             standin::Server::always);
  story.run({"reconcile"}).expect();
  CHECK(story.pull().reviews.size() == 1);
  CHECK(story.github.server.count(request_to("POST", "/graphql", R"("first":5)")) == 1);
}
