#include <fmt/format.h>

#include "installed.hpp"
#include "support/actions/actions.hpp"

namespace {

// acme/shop is the hub, and acme/app its product.
struct Hub : rig::World {
  Hub() {
    use_pat();
    configure("[hub]\nrepos = ['acme/app']\n");
  }

  standin::Hosted product = github.create("acme/app");

  // The dispatches that the product's job sends for this event.
  std::vector<standin::gh::Event> forward(const standin::gh::Event& event, const std::string& hub = "acme/shop") {
    github.take_events();
    const rig::ActionsRun run(*this, event);
    run.job({"forward", "--hub", hub}).expect();
    run.finish();
    auto events = github.take_events();
    std::erase_if(events, [](const auto& sent) { return sent.name != "repository_dispatch"; });
    return events;
  }

  rig::Result relay(const standin::gh::Event& event) {
    const auto sent = forward(event);
    REQUIRE(sent.size() == 1);
    return step(sent.front()).expect();
  }
};

}  // namespace

TEST_CASE("a product's pull request is reviewed and merged by the hub, which keeps the only state") {
  Hub hub;
  const auto opened = hub.product.open_pull();
  CHECK(hub.relay(opened).outputs.at("verdict") == "approve");
  CHECK(hub.relay(hub.product.pass_ci(opened.number)).outputs.at("phase") == "approved");
  hub.relay(hub.product.label(opened.number, "auto-merge-when-ready"));
  CHECK(hub.product.pull(opened.number).merged());
  CHECK(hub.forward(hub.github.last_event("pull_request", "closed")).at(0).payload["action"] == "pr-merged");
  CHECK(hub.state()["repos"].contains("acme/app"));
  CHECK(hub.product.tip("countersign/state").empty());

  const auto labelled = hub.product.label(hub.product.open_issue().number, "agent:claude");
  CHECK(hub.forward(labelled).at(0).payload["client_payload"] == rig::Json{{"repo", "acme/app"}, {"issue", 2}});
}

TEST_CASE("the installed hub and dispatcher take a pull request to its merge, and then fall silent") {
  rig::World world;
  world.use_pat();
  const auto product = world.github.create("acme/app");
  install_into(world, world.repo, {"--hub", "acme/app"});
  install_into(world, product, {"--product", "acme/shop"});
  rig::Actions actions(world);

  const auto opened = product.open_pull();
  product.comment(opened.number, "Thanks!");
  product.label(opened.number, "auto-merge-when-ready");
  actions.settle();
  product.ci(opened.sha, {}, {.workflow = "Tests"});
  actions.settle();
  INFO(actions.jobs);
  CHECK(product.pull(opened.number).merged());
  CHECK(world.models.calls().size() == 2);
  // Opened, labelled, CI and merged: one job in each repository.
  CHECK(actions.jobs.size() == 8);
}

TEST_CASE("the hub flow runs under act") {
  rig::World world;
  world.use_pat();
  const auto product = world.github.create("acme/app");
  const auto hub = install_into(world, world.repo, {"--hub", "acme/app"});
  install_into(world, product, {"--product", "acme/shop"});

  rig::act(world, product.open_pull(), "countersign-forward.yml").expect();
  world.cwd = hub.path;
  rig::act(world, world.github.last_event("repository_dispatch"), "cross-review-dispatch.yml").expect();
  CHECK(product.status(product.pull(1).head).value().state == "success");
}

TEST_CASE("a dispatcher with only the job's token says what to add") {
  Hub hub;
  hub.env.erase("COUNTERSIGN_TOKEN");
  CHECK(rig::ActionsRun(hub, hub.product.open_pull())
            .job({"forward", "--hub", "acme/shop"})
            .expect(2)
            .says("COUNTERSIGN_TOKEN"));
}

TEST_CASE("guard: bots") {
  Hub hub;
  const auto number = hub.product.open_pull().number;
  CHECK(hub.forward(hub.product.comment(number, "/rework it", "other[bot]")).empty());
  CHECK(hub.forward(hub.product.review(number, "REQUEST_CHANGES", "REWORK", "other[bot]")).empty());
  CHECK(hub.forward(hub.product.comment(number, "/rework it")).size() == 1);
}

TEST_CASE("guard: strangers") {
  Hub hub;
  const int number = hub.product.open_pull().number;
  CHECK(hub.forward(hub.product.comment(number, "/review", "stranger")).empty());
  CHECK(hub.forward(hub.product.review(number, "REQUEST_CHANGES", "No", "triager")).empty());
  CHECK(hub.forward(hub.product.comment(number, "/review")).size() == 1);
}

TEST_CASE("guard: own events") {
  Hub hub;
  const auto opened = hub.product.open_pull();
  CHECK(hub.forward(hub.product.set_status(opened.sha, "countersign", "success")).empty());
  CHECK(hub.forward(hub.product.ci(opened.sha, {}, {.workflow = "countersign forward"})).empty());
  CHECK(hub.forward(hub.product.set_status(opened.sha, "deploy", "success")).size() == 1);
}

TEST_CASE("guard: own posts") {
  Hub hub;
  hub.models.script("", "findings",
                    {standin::reply::answer({{"findings",
                                              {{{"path", "src/cart.py"},
                                                {"line", 2},
                                                {"severity", "warning"},
                                                {"title", "REWORK"},
                                                {"body", "/rework it"}}}}})});
  hub.relay(hub.product.open_pull());
  const auto posted = hub.github.last_event("pull_request_review");
  CHECK(posted.payload["review"]["user"]["type"] == "User");
  CHECK(hub.forward(posted).empty());
}

TEST_CASE("guard: skip markers") {
  Hub hub;
  const auto number = hub.product.open_pull().number;
  for (const std::string marker :
       {"[skip-review]", "[rework-round]", "[bot-tag]", "[consensus-report]", "<!-- review-engine -->"}) {
    CHECK(hub.forward(hub.product.comment(number, marker + "\nREWORK")).empty());
  }
}

TEST_CASE("guard: skip in the commit message") {
  Hub hub;
  CHECK(hub.relay(hub.product.open_pull({.message = "Tidy [skip-review]"})).says("[skip-review]"));
  CHECK(hub.models.calls().empty());
}

TEST_CASE("guard: comments with no command") {
  Hub hub;
  const auto number = hub.product.open_pull().number;
  CHECK(hub.forward(hub.product.comment(number, "No rework needed, thanks")).empty());
  CHECK(hub.forward(hub.product.review(number, "COMMENT", "Nice")).empty());
}

TEST_CASE("guard: self-dispatch") {
  Hub hub;
  CHECK(hub.forward(hub.repo.open_pull()).empty());
  CHECK(hub.forward(hub.product.dispatch("cross-review", {{"repo", "acme/app"}, {"pr", 1}})).empty());
}

TEST_CASE("guard: repeats") {
  Hub hub;
  const auto opened = hub.product.open_pull();
  hub.relay(opened);
  hub.models.forget_calls();
  hub.relay(opened);
  hub.step(hub.repo.dispatch("rework-request", {{"repo", "acme/app"}, {"pr", "1"}, {"reason", "REWORK"}})).expect();
  CHECK(hub.models.calls().empty());
  CHECK(hub.product.pull(opened.number).reviews.size() == 1);
}

TEST_CASE("a hub of 50 repositories and 500 open pull requests reconciles within 100 requests") {
  rig::World world;
  world.use_app();
  const auto model = world.github.create("acme/model");
  const auto pattern =
      model.pull(model.open_pull({.message = "Tidy [skip-review]", .labels = {"auto-merge-when-ready"}}).number);
  std::string names;
  for (int i = 0; i < 50; ++i) {
    auto product = *model.operator->();
    product.name = fmt::format("acme/product-{}", i);
    product.id = world.github.site.next_id();
    // One busy repository, and the rest as even as 500 allows.
    for (int number = 1; number <= (i == 0 ? 108 : 8); ++number) {
      auto& pull = product.pulls[number] = pattern;
      pull.id = world.github.site.next_id();
      pull.number = product.last_number = number;
      pull.head_repo = product.name;
    }
    names += fmt::format("'{}', ", product.name);
    world.github.site.repos[product.name] = product;
  }
  world.configure("[hub]\nrepos = [" + names + "]\n");
  world.github.server.clear_log();

  const auto report = world.run({"reconcile", "--format", "json"}).expect().json();
  CHECK(report["pulls"].size() == 500);
  CHECK(world.github.server.count() <= 100);
}
