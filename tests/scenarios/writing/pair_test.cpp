#include <catch2/generators/catch_generators.hpp>

#include "workshop.hpp"

namespace {

// claude's is #2 and codex's, the smaller, is #3.
void write_both(Workshop& shop, const std::vector<std::string>& labels = {"dual-review"}) {
  shop.writes("claude", {"seq 40 > cart.py"});
  shop.labelled_issue(labels);
  shop.settle();
}

}  // namespace

TEST_CASE("both agents implement a dual-review issue, and compare recommends one") {
  Workshop shop;
  write_both(shop);
  REQUIRE(shop.repo->pulls.size() == 2);
  CHECK(rig::occurrences(shop.comments(1), "Recommended: #3.") == 1);
  const auto shown = shop.run({"compare", "--issue", "1"}).expect();
  CHECK(shown.says("+40 -0 in 1 file"));
  CHECK(shown.says("#3 changes fewer lines: 1 against 40."));
  CHECK(shop.run({"compare", "--issue", "1", "--format", "json"}).json()["winner"] == 3);
  CHECK(shop.run({"compare", "--issue", "2"}).expect(2).says("dual-review"));

  shop.repo.label(2, merge_label);
  shop.settle();
  CHECK(shop.repo.pull(2).merged());
  CHECK_FALSE(shop.repo.pull(3).open());
  CHECK_FALSE(shop.repo.pull(3).merged());
}

TEST_CASE("with the merge label on the issue, the recommended one merges unattended") {
  Workshop shop;
  write_both(shop, {merge_label, "dual-review"});
  CHECK(shop.repo.pull(3).merged());
  CHECK_FALSE(shop.repo.pull(2).merged());
}

TEST_CASE("of two that are labelled at once, one merges") {
  Workshop shop;
  shop.writes("codex", {"echo other > basket.py"});  // no conflict to stop the second
  write_both(shop);
  const rig::ActionsRun first(shop, shop.repo.label(2, merge_label)), second(shop, shop.repo.label(3, merge_label));
  // The second runs from start to end at the first's last moment before it writes anything.
  const auto second_job = second.command();
  const auto at = GENERATE(as<std::string>(), "git-receive-pack", "/merge");
  shop.github.server.once_before(
      [&](const standin::Request& request) { return request.method != "GET" && contains(request.path, at); },
      [&] { rig::run(second_job); });
  first.job().expect();
  first.finish();
  second.finish();
  shop.settle();
  CHECK(shop.repo.pull(2).merged() != shop.repo.pull(3).merged());
}
