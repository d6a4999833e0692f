// Real Chromium, on pages served from loopback.
#include <catch2/catch_test_macros.hpp>

#include "support/actions/actions.hpp"

namespace {

const std::string screenshots = "countersign/screenshots";

std::string shop_page(const std::string& footer, const std::string& style = "") {
  return "<!doctype html><style>i{display:block;width:9px;height:9px;background:red;animation:a 1s infinite}"
         "@keyframes a{to{margin-left:99px}}" +
         style +
         "</style><h1>Shop</h1><i></i><input autofocus>"
         "<p style='margin-top:1200px'>" +
         footer + "</p>";
}

standin::Server::Handler pages(const std::map<std::string, std::string>& by_path) {
  return [by_path](const standin::Request& request) -> standin::Response {
    const auto page = by_path.find(request.path);
    if (page == by_path.end()) return {404, "", {{"Content-Type", "text/html"}}};
    return {200, page->second, {{"Content-Type", "text/html"}}};
  };
}

std::string browser_setting() { return "[visual]\nbrowser = '" + rig::tool("chromium").string() + "'\n"; }

// The two jobs of the shipped workflow, with their permissions.
rig::Result run_visual_workflow(rig::World& world, const standin::gh::Event& event,
                                const std::function<void(const rig::Path&)>& between = {}) {
  const rig::TempDir artifact;
  rig::Args args = {"visual", "--pr", std::to_string(event.number), "--if-due", "--output", artifact.path()};
  rig::Env rights;
  for (const auto* scope : {"actions", "checks", "contents", "deployments", "issues", "pull_requests", "statuses"}) {
    rights[scope] = "read";
  }
  const rig::ActionsRun run(world, event, "countersign visual");
  auto result = run.job(args, {.permissions = rights}).expect();
  if (result.outputs.contains("report")) {
    if (between) between(artifact.path());
    rights["contents"] = rights["pull_requests"] = "write";
    args.push_back("--post");
    result = run.job(args, {.permissions = rights}).expect();
  }
  run.finish();
  return result;
}

std::string screenshots_comment(const rig::World& world, int number) {
  std::string body;
  for (const auto& comment : world.repo.pull(number).comments) {
    if (comment.by != standin::gh::actions_bot) continue;
    REQUIRE(body.empty());
    body = comment.body;
  }
  return body;
}

}  // namespace

TEST_CASE("/visual serves both commits, and tells a changed route from an unchanged one") {
  const std::string server = R"(require("http").createServer((request, reply) => {
    if (JSON.stringify(process.env).includes("TOKEN")) process.exit(9);
    require("fs").readFile("." + request.url, (error, page) => reply.writeHead(error ? 404 : 200).end(page));
  }).listen(process.env.PORT, "127.0.0.1"))";
  rig::World world({{"serve.js", server}, {"about.html", shop_page("About")}, {"cart.html", shop_page("Total: 3")}});
  world.configure(browser_setting() + "routes = ['/about.html', 'cart.html']\nserve = '" + rig::tool("node").string() +
                  " serve.js'\n");
  // The change is below the fold, and only at a phone's width.
  const auto opened =
      world.repo.open_pull({.files = {{"cart.html", shop_page("Total: 3", "@media(max-width:400px){p{color:red}}")}}});
  rig::Files old_pictures = {{"index.txt", ""}};
  for (int number = 101; number <= 120; ++number) {
    *old_pictures["index.txt"] += "pr-" + std::to_string(number) + "\n";
    old_pictures["pr-" + std::to_string(number) + "/x/1-phone-after.png"] = "picture";
  }
  rig::commit_to(world.repo->path, screenshots, old_pictures, "Older screenshots");

  CHECK(run_visual_workflow(world, world.repo.comment(opened.number, "/visual", "stranger")).says("no writer"));
  const auto asked = world.repo.comment(opened.number, "/visual");
  run_visual_workflow(world, asked);
  const auto body = screenshots_comment(world, opened.number);
  INFO(body);
  CHECK(rig::contains(body, "`/cart.html` on phone"));
  CHECK(rig::contains(body, "Unchanged: `/about.html`, `/cart.html` on desktop."));
  REQUIRE(rig::occurrences(body, "<img") == 3);
  const auto start = body.rfind(screenshots + "/") + screenshots.size() + 1;
  const auto path = body.substr(start, body.rfind("?raw=true") - start);
  CHECK(world.repo.file(screenshots, path).value().starts_with("\x89PNG"));

  CHECK(world.repo.file(screenshots, "pr-119/x/1-phone-after.png"));
  CHECK_FALSE(world.repo.file(screenshots, "pr-120/x/1-phone-after.png"));
  CHECK(rig::git(world.repo->path, {"rev-list", "--count", screenshots}) == "1");
  CHECK(run_visual_workflow(world, asked).says("up to date"));
}

TEST_CASE("after a rework the sites come from deployments, and a broken picture is not posted") {
  standin::Server live(pages({{"/", shop_page("Home")}}));
  standin::Server preview(pages({{"/", shop_page("Home, reworked")}}));
  preview.inject(standin::request_to("GET"), {.status = 503}, 2);
  rig::World world;
  world.configure(browser_setting());
  const auto opened = world.repo.open_pull();
  const auto head = world.repo.pull(opened.number).head;
  world.repo.deploy({.sha = world.repo.tip(), .url = live.url(), .environment = "Production"});
  world.repo.deploy({.sha = head, .url = preview.url() + "/"});
  auto passed = world.repo.pass_ci(opened.number);
  passed.number = opened.number;
  CHECK(run_visual_workflow(world, passed).says("no rework"));

  rig::Json state = {{"version", 1}};
  state["repos"]["acme/shop"]["subjects"]["1"] = {{"rework_rounds", 1}, {"published", {{"head", head}}}};
  world.write_state(state.dump());
  run_visual_workflow(world, passed,
                      [](const auto& folder) { rig::write_file(folder / "pages/1-phone-after.png", "<svg>"); });
  const auto body = screenshots_comment(world, opened.number);
  INFO(body);
  CHECK(rig::contains(body, "`/` on desktop: "));
  CHECK(rig::contains(body, "`/` on phone: The screenshot is not a valid PNG"));
}

TEST_CASE("the shipped workflow carries the pictures from the job that cannot write to the one that posts") {
  standin::Server live(pages({{"/", shop_page("Home")}}));
  standin::Server preview(pages({{"/", shop_page("Home, changed")}}));
  rig::World world;
  world.configure(browser_setting() + "before_url = '" + live.url() + "'\nafter_url = '" + preview.url() + "'\n");
  const auto opened = world.repo.open_pull();
  rig::Actions actions(world);
  world.repo.comment(opened.number, "/visual");
  actions.settle();
  INFO(actions.jobs);
  CHECK(actions.jobs.size() == 2);
  CHECK(rig::occurrences(screenshots_comment(world, opened.number), "<img") == 6);
}

TEST_CASE("a missing browser or preview gives a reason in one comment, and the merge goes ahead") {
  standin::Server guarded([](const auto&) { return standin::Response{401}; });
  rig::World world;
  const auto opened = world.repo.open_pull({.labels = {"auto-merge-when-ready"}});
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"[visual]\nbrowser = 'no-such-browser'\n", "was not found"},
      {browser_setting() + "wait_minutes = 0.02\n", "No live deployment"},
      {browser_setting() + "after_url = '" + guarded.url() + "/pr-{pr}'\n", "wants a login"},
      {browser_setting() + "serve = 'echo error: no package.json; exit 7'\n", "no package.json"}};
  for (const auto& [settings, reason] : cases) {
    world.configure(settings);
    run_visual_workflow(world, world.repo.comment(opened.number, "/visual"));
    const auto body = screenshots_comment(world, opened.number);
    INFO(body);
    CHECK(rig::contains(body, reason));
  }
  CHECK(guarded.log().at(0).request.path == "/pr-1/");
  world.step(world.repo.pass_ci(opened.number)).expect();
  CHECK(world.repo.pull(opened.number).merged());
}

TEST_CASE("a fork is captured only at a commit that a writer names, and its code is never run") {
  rig::World world;
  world.configure(browser_setting() + "serve = 'touch " + (world.dir / "ran").string() + "'\n");
  const auto opened = world.repo.open_pull({.by = "stranger", .fork = true});
  const auto head = world.repo.pull(opened.number).head;
  CHECK(run_visual_workflow(world, world.repo.comment(opened.number, "/visual")).says(head));
  CHECK(run_visual_workflow(world, world.repo.comment(opened.number, "/visual " + head)).says("never run"));
  CHECK_FALSE(std::filesystem::exists(world.dir / "ran"));
}

TEST_CASE("a route may hold a space") {
  const rig::Sandbox box;
  CHECK(box.run({"visual", "--before", "http://127.0.0.1:1", "--after", "http://127.0.0.1:1", "--route", "my page",
                 "--dry-run"})
            .expect()
            .says("/my%20page"));
}

TEST_CASE("visual says what is wrong with its flags") {
  rig::Sandbox box;
  CHECK(box.run({"visual"}).expect(2).says("--before URL"));
  CHECK(box.run({"visual", "--before", "shop.example"}).expect(2).says("https://"));
  CHECK(box.run({"visual", "--post"}).expect(2).says("--pr"));
}
