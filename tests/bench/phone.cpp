// Notices, chat, orders and one look of `watch`.
#include <fmt/core.h>

#include "bench/bench.hpp"
#include "standin/telegram/telegram.hpp"

namespace {

const bench::Case phone_case("phone", [] {
  standin::Telegram telegram;
  const auto with_chat = [&](rig::World& world) {
    world.use(telegram);
    world.configure(fmt::format("[notify]\ntelegram_users = [{}]\n", standin::Telegram::maintainer));
  };
  const auto green_pull = [](rig::World& world) {
    auto opened = world.repo.open_pull();
    world.repo.pass_ci(opened.number);
    return opened;
  };

  bench::measure("notify", [&](rig::World& world) {
    with_chat(world);
    return world.command({"notify", "--title", "Deploy failed"});
  });
  bench::measure("step: a review, with Telegram", [&](rig::World& world) {
    with_chat(world);
    return bench::step_command(world, green_pull(world));
  });
  bench::measure("telegram: a press that merges",
                 [&](rig::World& world) {
                   with_chat(world);
                   world.step(green_pull(world)).expect();
                   telegram.press(telegram.last(), "Merge");
                   return world.command({"telegram"});
                 },
                 {.check = [](rig::World& world) {
                   if (!world.repo.pull(1).merged()) throw std::runtime_error("the press did not merge");
                 }});
  bench::measure("order", [](rig::World& world) {
    world.models.script(
        "", "question",
        {standin::reply::answer({{"repo", "acme/shop"}, {"title", "Add a CSV export"}, {"criteria", {"It exports"}}})});
    return world.command({"order", "Add a CSV export"});
  });
  for (const int files : {300, 3000}) {
    bench::measure(fmt::format("watch --once, 3 of {} files changed", files), [&](rig::World& world) {
      world.checkout(bench::sources(files, false)).write(bench::sources(3, true));
      return world.command({"watch", "--once"});
    });
  }
});

}  // namespace
