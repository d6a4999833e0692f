#include <catch2/catch_test_macros.hpp>

#include "support/world.hpp"

TEST_CASE("a linked worktree of a shallow clone is reviewed") {
  rig::World world;
  for (const auto* content : {"1\n", "2\n", "3\n"}) world.repo.commit("main", {{"count.txt", content}});
  const rig::Checkout linked{world.dir / "linked"};
  world.clone({"--depth=1"}).git({"worktree", "add", "-q", "-b", "topic", linked.path});
  linked.commit({{"cart.py", "total = 1\n"}});
  const auto review = world.run({"review", "--base", "origin/main", "--format", "json"}, {.cwd = linked.path});
  CHECK(review.expect().json()["coverage"]["reviewed"] == 1);
}

TEST_CASE("a new branch uploads only its change, though the default branch has moved") {
  rig::World world;
  world.use_pat();
  rig::Files many;
  for (int i = 0; i < 200; ++i) many["part_" + std::to_string(i) + "/a.py"] = std::to_string(i) + "\n";
  world.repo.commit("main", many);
  world.configure("[agents.claude]\nprovider = 'anthropic'\ncommand = ['sh', '-c', 'echo pass > cart.py']");
  const auto issue = std::to_string(world.repo.open_issue({.labels = {"agent:claude"}}).number);
  const std::string lease = world.run({"claim", "--issue", issue, "--format", "json"}).json()["orders"][0]["lease"];
  world.run({"work", lease}).expect();
  world.repo.commit("main", {{"later.txt", "later\n"}});
  world.run({"publish", lease}).expect();

  const auto pushes =
      world.github.server.log(standin::request_to("POST", "git-receive-pack", world.repo.pull(2).branch));
  REQUIRE(pushes.size() == 1);
  const std::string& body = pushes[0].request.body;
  CHECK(static_cast<unsigned char>(body.at(body.find("PACK") + 11)) == 3);  // objects: a commit, a tree and a file
}

TEST_CASE("a repository that has moved is named at once") {
  rig::World world;
  world.github.server.inject(standin::is_git, {.status = 301}, standin::Server::always);
  CHECK(world.run({"scores"}).expect(2).says("has moved"));
  CHECK(world.github.server.count(standin::is_git) == 1);
}

TEST_CASE("a damaged default branch is an error, not a repository with no configuration") {
  rig::Sandbox box;
  const auto checkout = box.checkout();
  checkout.branch("topic");
  rig::write_file(checkout.path / ".git/refs/heads/main", "damaged\n");
  CHECK(box.run({"scores"}).expect(3).says("Could not read the default branch"));
}

TEST_CASE("a lock that a killed process left on the local state is named") {
  rig::Sandbox box;
  const auto lock = box.checkout().path / ".git/refs/heads/countersign/state.lock";
  rig::write_file(lock, "");
  CHECK(box.run({"record", "--agent", "claude", "--build", "pass", "--id", "1"})
            .expect(3)
            .says("delete " + lock.string()));
}
