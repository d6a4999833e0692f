// The other scenarios are only as good as the stand-in is strict.
#include <fmt/format.h>

#include <catch2/catch_test_macros.hpp>

#include "support/world.hpp"

namespace {

using rig::Json;
namespace gh = standin::gh;

struct Reply {
  int status = 0;  // 0: no whole reply
  Json body;
};

struct Caller {
  standin::GitHub github;
  standin::Hosted repo = github.create("acme/shop");
  std::string token = github.token("maintainer");
  bool invalid_on_purpose = false;  // keeps a request out of the contract test

  Reply call(const std::string& method, const std::string& path, const Json& body = nullptr) const {
    const std::string url = github.site.api_url + (path == "/graphql" ? "" : "/repos/acme/shop") + path;
    rig::Args argv{"curl", "-s", "-X", method, "-H", "Authorization: Bearer " + token, "-w", "%{stderr}%{http_code}",
                   url};
    if (!body.is_null()) argv.insert(argv.end(), {"--json", "@-"});
    if (invalid_on_purpose) argv.insert(argv.end(), {"-H", "X-Invalid-On-Purpose: yes"});
    const rig::Result result = rig::run({.argv = argv, .input = body.dump()});
    return {result.exit_code == 0 ? std::stoi(result.err) : 0, Json::parse(result.out, nullptr, false)};
  }
  Json graphql(const std::string& query, const Json& variables = Json::object()) const {
    return call("POST", "/graphql", {{"query", query}, {"variables", variables}}).body;
  }
};

}  // namespace

TEST_CASE_METHOD(Caller, "every read has an answer, for the contract test to check") {
  const auto opened = repo.open_pull({.body = "Fixes #2", .labels = {"bug"}});
  repo.open_issue({.labels = {"agent"}});
  repo.comment(1, "Hello");
  const gh::Id review = repo.review(1, "REQUEST_CHANGES", "No", "reviewer", {{"src/cart.py", 2, "Here"}}).id;
  const gh::Id run = repo.ci(opened.sha, {.conclusion = "failure", .annotations = {{"src/cart.py", 2, "Wrong"}}}).id;
  repo.set_status(opened.sha, "coverage", "success");
  repo->rules["main"] = {{"test"}, 1, true, true, true};
  repo->secrets = {"OPENAI_API_KEY"};
  repo->variables = {{"COUNTERSIGN_APP_ID", "1"}};

  std::istringstream paths(fmt::format(
      "/pulls /pulls/1 /pulls/1/reviews /pulls/1/reviews/{1} /pulls/1/comments /issues /issues/2 /issues/1/comments "
      "/labels /commits/{0}/status /commits/{0}/statuses /commits/{0}/check-runs /check-runs/{3}/annotations "
      "/actions/runs /actions/runs/{2}/attempts/1 /compare/main...{0} /contents/README.md /branches/main "
      "/rules/branches/main /collaborators/triager/permission /actions/permissions /actions/secrets /actions/variables",
      opened.sha, review, run, repo.run(run).jobs[0].id));
  for (std::string path; paths >> path;) {
    const Reply reply = call("GET", path);
    INFO(path << " gave " << reply.body);
    CHECK(reply.status == 200);
    CHECK(!reply.body.empty());
  }
  CHECK(call("GET", "").body["full_name"] == "acme/shop");
}

TEST_CASE_METHOD(Caller, "lists come in pages of at most 100") {
  repo.open_issue();
  for (gh::Id id = 1; id <= 130; ++id) repo.issue(1).comments.push_back({id, "maintainer", "Hello", 1});
  CHECK(call("GET", "/issues/1/comments").body.size() == 30);
  CHECK(call("GET", "/issues/1/comments?per_page=500").body.size() == 100);
  CHECK(github.server.log().back().response.headers.at("Link").find("?per_page=500&page=2>; rel=\"next\"") !=
        std::string::npos);

  const std::string query = R"(query($n: Int!, $after: String) { repository(owner: "acme", name: "shop") {
    one: issue(number: 1) { comments(first: $n, after: $after) { ...Page } } } }
    fragment Page on IssueCommentConnection { nodes { body } pageInfo { hasNextPage endCursor } })";
  const auto comments = "/data/repository/one/comments"_json_pointer;
  const Json first = graphql(query, {{"n", 100}}).at(comments)["pageInfo"];
  CHECK(first["hasNextPage"] == true);
  CHECK(graphql(query, {{"n", 100}, {"after", first["endCursor"]}}).at(comments)["nodes"].size() == 30);
  invalid_on_purpose = true;
  CHECK(!graphql(query, {{"n", 101}}).contains("data"));
}

TEST_CASE_METHOD(Caller, "a review is refused whole, for any of GitHub's reasons") {
  repo.open_pull();
  const auto post = [&](const Json& review) { return call("POST", "/pulls/1/reviews", review).status; };
  const auto at_line = [](int line) { return Json{{"path", "src/cart.py"}, {"line", line}, {"body", "Here"}}; };
  CHECK(post({{"event", "COMMENT"}, {"comments", {at_line(2), at_line(3)}}}) == 422);
  CHECK(post({{"event", "COMMENT"}, {"body", std::string(65'537, 'x')}}) == 422);
  token = github.token("contributor");
  CHECK(post({{"event", "APPROVE"}}) == 422);
  token = github.actions_token("acme/shop");
  CHECK(post({{"event", "APPROVE"}}) == 422);
  token = github.actions_token("acme/shop", rig::read_only);
  CHECK(post({{"event", "COMMENT"}, {"body", "Fine"}}) == 403);
  CHECK(repo.pull(1).reviews.empty());

  token = github.actions_token("acme/shop");
  CHECK(post({{"event", "COMMENT"}, {"comments", Json::array({at_line(2)})}}) == 200);
}

TEST_CASE_METHOD(Caller, "a merge needs the current head, no conflict and the required checks") {
  const std::string old_head = repo.open_pull().sha;
  const std::string head = repo.push(1, {{"src/cart.py", "pass\n"}}).sha;
  repo.open_pull({.files = {{"src/cart.py", "other\n"}}});
  repo->rules["main"] = {{"test"}};
  CHECK(call("PUT", "/pulls/1/merge", {{"sha", head}}).status == 405);
  repo.pass_ci(1);
  repo.pass_ci(2);
  CHECK(call("PUT", "/pulls/1/merge", {{"sha", old_head}}).status == 409);
  CHECK(call("PUT", "/pulls/1/merge", {{"sha", head}}).status == 200);
  CHECK(repo.file("main", "src/cart.py") == "pass\n");
  CHECK(call("PUT", "/pulls/2/merge", Json::object()).status == 405);
}

TEST_CASE_METHOD(Caller, "reads can lag behind a push") {
  const std::string old_head = repo.open_pull().sha;
  const std::string head = repo.push(1, {{"src/cart.py", "pass\n"}}).sha;
  repo.pull(1).stale_reads = repo.pull(1).unknown_mergeable = 1;
  const Json stale = call("GET", "/pulls/1").body, fresh = call("GET", "/pulls/1").body;
  CHECK((stale["head"]["sha"] == old_head && stale["mergeable"].is_null()));
  CHECK((fresh["head"]["sha"] == head && fresh["mergeable"] == true));

  github.serve_stale(github.snapshot());
  repo.close(1);
  CHECK(call("GET", "/pulls/1").body["state"] == "open");
  CHECK(call("GET", "/pulls/1").body["state"] == "closed");
}

TEST_CASE_METHOD(Caller, "what GITHUB_TOKEN does starts no run, except a dispatch") {
  repo.open_issue();
  github.take_events();
  token = github.actions_token("acme/shop");
  CHECK(call("POST", "/issues/1/comments", {{"body", "Hello"}}).status == 201);
  CHECK(call("POST", "/dispatches", {{"event_type", "reconcile"}}).status == 204);
  const auto events = github.take_events();
  REQUIRE(events.size() == 1);
  CHECK(events[0].name == "repository_dispatch");
}

TEST_CASE("git checks the token, and GITHUB_TOKEN cannot push a workflow") {
  rig::World world({{"README.md", "# Shop\n"}}, {.transport = standin::Transport::tls});
  world.repo->ci = [](const std::string&) { return gh::Job{}; };
  world.repo.open_pull({.branch = "topic"});
  const rig::Checkout clone = world.clone({"--depth=1", "--branch=topic"});
  const auto push = [&](const std::string& token) {
    return rig::try_git(clone.path, {"push", world.repo.url(token), "topic"});
  };

  const std::string head = clone.commit({{"a.txt", "a\n"}});
  CHECK(push("wrong").says("Authentication failed"));
  CHECK(push(world.github.actions_token("acme/shop", rig::read_only)).says("403"));
  push(world.github.actions_token("acme/shop")).expect();
  CHECK(world.repo.pull(1).head == head);
  CHECK(world.repo->runs.back().conclusion == "action_required");

  clone.commit({{".github/workflows/ci.yml", "on: push\n"}});
  CHECK(push(world.github.actions_token("acme/shop")).says("without `workflows` permission"));
  push(world.github.token("contributor")).expect();
  CHECK(world.repo->runs.back().conclusion == "success");
}

TEST_CASE_METHOD(Caller, "a fault spoils the reply, with or without the effect") {
  repo.open_issue();
  const auto stored_despite = [&](const standin::Fault& fault) {
    repo.issue(1).comments.clear();
    github.server.inject(standin::is_write, fault);
    CHECK(call("POST", "/issues/1/comments", {{"body", "Hello"}}).status == fault.status);
    return repo.issue(1).comments.size() == 1;
  };
  CHECK(!stored_despite({.status = 429, .retry_after = 1}));
  CHECK(!stored_despite({.drop = true}));
  CHECK(stored_despite({.status = 502, .act = true}));
  CHECK(stored_despite({.drop = true, .act = true}));
  CHECK(stored_despite({.cut_off = true}));
  CHECK(call("GET", "/issues/1").status == 200);
}
