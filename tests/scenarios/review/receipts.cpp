#include "branch.hpp"
#include "support/world.hpp"

namespace {

struct OpenPull : rig::World {
  explicit OpenPull(const rig::Files& files, const std::string& config = "") : World({{"cart.py", cart_before}}) {
    if (!config.empty()) configure(config);
    opened = repo.open_pull({.files = files});
  }
  std::string verdict_after(const standin::gh::Event& event) {
    models.forget_calls();
    const auto result = step(event);
    INFO(result);
    REQUIRE(result.outputs.contains("verdict"));
    return result.outputs.at("verdict");
  }
  standin::gh::Event rebase() {
    repo.commit("main", {{"other.py", "other = 1\n"}});
    const auto checkout = clone();
    checkout.git({"checkout", "-q", repo.pull(opened.number).branch});
    checkout.git({"rebase", "-q", "origin/main"});
    github.take_events();
    checkout.git({"push", "-q", "--force"});
    for (const auto& event : github.take_events()) {
      if (event.name == "pull_request") return event;
    }
    throw std::runtime_error("the push gave no event");
  }
  standin::gh::Event opened;
};

}  // namespace

TEST_CASE("on GitHub a push is reviewed for its own files, and a rebase for nothing") {
  OpenPull world({{"cart.py", cart_after}, {"rates.py", "rate = 1\n"}});
  const int number = world.opened.number;
  CHECK(world.verdict_after(world.opened) == "approve");

  CHECK(world.verdict_after(world.repo.push(number, {{"rates.py", "rate = 2\n"}})) == "approve");
  for (const std::string agent : {"claude", "codex"}) {
    CHECK(world.models.calls(agent).at(0).mentions("+rate = 2"));
    CHECK_FALSE(world.models.calls(agent).at(0).mentions("+def average"));
  }

  CHECK(world.verdict_after(world.rebase()) == "approve");
  CHECK(world.models.calls().empty());
  CHECK(world.repo.pull(number).reviews.size() == 3);
  CHECK(world.repo.status(world.repo.pull(number).head).value().state == "success");
}

TEST_CASE("on GitHub a retry pays only for the missing chunks") {
  OpenPull world({{"table.py", numbered_lines("row", 300)}}, "[review]\nchunk_tokens = 250\n");
  world.models.script_with("codex", "findings", [](const standin::ModelCall& call) {
    return call.mentions("+row_200 ") ? reply::refusal() : reply::answer();
  });
  CHECK(world.verdict_after(world.opened) == "incomplete");
  world.models.script("codex", "findings", {reply::answer()});
  CHECK(world.verdict_after(world.repo.comment(world.opened.number, "/review")) == "approve");
  CHECK(world.models.calls().size() == 1);
}

TEST_CASE("blockers that did not fit the receipt do not vanish with a rebase") {
  OpenPull world({{"table.py", numbered_lines("row", 200)}});
  std::vector<Json> many;
  for (int i = 1; i <= 200; ++i) {
    many.push_back({{"path", "table.py"}, {"line", i}, {"title", fmt::format("{:x>150}", i)}});
  }
  world.models.script("", "findings", {reporting(many)});
  CHECK(world.verdict_after(world.opened) == "request-changes");
  CHECK(world.verdict_after(world.rebase()) == "request-changes");
  CHECK(world.models.calls("claude", "findings").at(0).mentions("+row_200 "));
}

TEST_CASE("review --pr posts once, and again only with --full") {
  OpenPull world({{"cart.py", cart_after}});
  const rig::Args command = {"review", "--pr", std::to_string(world.opened.number), "--format", "json"};
  const auto with = [&](const std::string& flag) {
    rig::Args args = command;
    args.push_back(flag);
    return world.run(args);
  };
  world.models.script("", "findings", {reporting({division_blocker()})});
  CHECK(with("--dry-run").expect().json()["questions"] == 2);
  for (int i = 0; i < 2; ++i) CHECK(world.run(command).expect(1).json()["findings"][0]["line"] == 8);
  CHECK(world.models.calls().size() == 2);
  CHECK(world.repo.pull(world.opened.number).reviews.size() == 1);
  with("--full").expect(1);
  CHECK(world.models.calls().size() == 4);
}

TEST_CASE("review --pr does not repeat an approval by what turned out to be the author") {
  OpenPull world({{"cart.py", cart_after}});
  const rig::Args command = {"review", "--pr", std::to_string(world.opened.number)};
  const rig::Options one_key{.env = {{"OPENAI_API_KEY", ""}}};
  world.run(command, one_key).expect();
  world.repo.label(world.opened.number, "agent:claude");
  CHECK(world.run(command, one_key).expect(3).says("cannot be its only reviewer"));
}
