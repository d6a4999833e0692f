#include "phone.hpp"
#include "support/actions/real_tools.hpp"
#include "support/shop.hpp"

namespace phone {

TEST_CASE("through the shipped workflows, an order from the phone ends in a merge from the phone") {
  rig::Shop shop("[notify]\ntier = \"decision\"\ntelegram_users = [" + std::to_string(Telegram::maintainer) + "]\n");
  shop.use(shop.telegram);
  shop.agents_write({rig::Shop::taxed_cart});
  script_order_answer(shop.models, "acme/shop");
  shop.repo.dispatch("telegram-update", shop.telegram.say("/do invoices as CSV"));
  shop.actions.settle();
  INFO(shop.actions.jobs);
  REQUIRE(shop.repo->pulls.size() == 1);
  CHECK(contains(shop.seen_by_agents(), "It has a row for each invoice"));
  CHECK_FALSE(contains(shop.seen_by_agents(), Telegram::token));
  CHECK(shop.telegram.buzzes() == 1);

  shop.repo.dispatch("telegram-update", shop.telegram.press(shop.telegram.last(), "Merge"));
  shop.actions.settle();
  CHECK(shop.repo.pull(2).merged());
  CHECK(shop.telegram.violations() == Labels{});
  for (const auto& job : shop.actions.jobs) CHECK(job.passed);
}

TEST_CASE("nl-processor.yml runs under act, and only for its own label") {
  Phone world;
  world.script_order();
  world.repo.commit("main", rig::pinned_workflows());
  world.clone();
  world.repo.open_issue({.title = "Invoices as CSV"});
  rig::act(world, world.repo.label(1, "bug"), "nl-processor.yml").expect();
  CHECK(world.github.server.count(standin::is_api) == 0);
  rig::act(world, world.repo.label(1, "nl-order"), "nl-processor.yml").expect();
  CHECK(world.repo.issue(2).has_label("agent"));
  CHECK(world.telegram.last().text.starts_with("Opened acme/shop#2"));
}

}  // namespace phone
