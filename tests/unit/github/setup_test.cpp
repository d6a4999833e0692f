#include <catch2/catch_test_macros.hpp>
#include <cstdlib>

#include "codec/workflow_file.hpp"
#include "github/credentials.hpp"
#include "github/exchange.hpp"

using namespace cs;

TEST_CASE("a workflow's name is read in each way that YAML can write it") {
  for (const auto* yaml :
       {"name: It's CI\n", "\xEF\xBB\xBFname:  It's CI  # why\r\n", "# a\n---\n\"name\": 'It''s CI'\n",
        "on: push\nname: \"It's CI\" # b\n", "name: >-\n  It's\n  CI\non: push\n", "name:\n  It's CI\n"}) {
    CAPTURE(yaml);
    CHECK(outline_workflow(yaml).name == "It's CI");
  }
  CHECK(outline_workflow("run-name: a\njobs:\n  test:\n    name: b\n").name.empty());
  CHECK(workflow_name_list({"C++ CI", "It's"}) == R"(['C\+\+ CI', 'It''s'])");
}

TEST_CASE("CI is what runs on pull requests or branches") {
  for (const auto* yaml : {"on: push", "on: [workflow_dispatch, pull_request]", "'on':\n  push:\n    branches: [a]\n",
                           "on:\n- pull_request\n"}) {
    CHECK(outline_workflow(yaml).is_ci);
  }
  for (const auto* yaml :
       {"on:\n  push:\n    tags: [v*]\n", "on: schedule # push\njobs:\n  push:\n", "on: pull_request_review"}) {
    CHECK_FALSE(outline_workflow(yaml).is_ci);
  }
}

TEST_CASE("any one of GitHub's URLs gives the other two, on the same host") {
  const std::array variables{"GITHUB_SERVER_URL", "GITHUB_API_URL", "GITHUB_GRAPHQL_URL"};
  for (const auto& urls :
       {std::array{"https://github.com", "https://api.github.com", "https://api.github.com/graphql"},
        std::array{"https://git.example", "https://git.example/api/v3", "https://git.example/api/graphql"},
        std::array{"https://acme.ghe.com", "https://api.acme.ghe.com", "https://api.acme.ghe.com/graphql"}}) {
    for (std::size_t given = 0; given < urls.size(); ++given) {
      for (const auto* variable : variables) unsetenv(variable);
      setenv(variables.at(given), urls.at(given), 1);
      const auto found = github::find_urls();
      CHECK(found.server == urls[0]);
      CHECK(found.api == urls[1]);
      CHECK(found.graphql == urls[2]);
    }
  }
}

TEST_CASE("a rate limit that names no time is given a minute, and then twice as long") {
  const http::Response reply{.status = 403, .body = R"({"message": "You have exceeded a secondary rate limit."})"};
  CHECK(github::rate_limit_wait(reply, 0) == Seconds(60));
  CHECK(github::rate_limit_wait(reply, 1) == Seconds(120));
  CHECK_FALSE(github::rate_limit_wait({.status = 200, .body = R"({"message": "rate limit", "name": "a label"})"}));
}
