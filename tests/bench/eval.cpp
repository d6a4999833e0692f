#include <fmt/core.h>

#include "bench/bench.hpp"

namespace {

// Eleven tools with three findings each, as in public recordings.
std::string recorded_findings(int pull_requests) {
  rig::Json reviews;
  for (int tool = 0; tool < 11; ++tool) {
    for (int issue = 0; issue < 3; ++issue) {
      const auto text = fmt::format(
          "loadOrder{0}{0} returns a stale total when the cache entry of shard {1}{1} expires "
          "during checkout, so the customer is charged the earlier price",
          issue, tool);
      reviews[std::to_string(tool)].push_back({{"text", text}, {"matches", {issue}}});
    }
  }
  const rig::Json pull = {{"known_issues", {"a", "b", "c"}}, {"reviews", reviews}};
  return rig::Json{{"pull_requests", std::vector<rig::Json>(pull_requests, pull)}}.dump();
}

const bench::Case eval_case("eval", [] {
  rig::World shop;
  const auto checkout = shop.checkout({{"cart.py", "limit = 0\n"}});
  for (int i = 1; i <= 20; ++i) checkout.commit({{"cart.py", fmt::format("limit = {}\n", i)}}, "Fix the limit");
  shop.run({"eval", "--from-history", "cases.json"}).expect();

  const auto measure = [&](const std::string& name, const rig::Args& args) {
    const auto afresh = [&](rig::World&) {
      remove(shop.cwd / "cases.results.json");
      return shop.command(args);
    };
    bench::measure(name, afresh, {.runs = 3, .stage = &shop});
  };
  measure("eval --from-history, 20 fixes", {"eval", "--from-history"});
  measure("eval, 20 cases", {"eval", "cases.json"});
  for (const int size : {5, 50}) {
    rig::write_file(shop.cwd / "recorded.json", recorded_findings(size));
    measure(fmt::format("eval --replay, {} pull requests", size), {"eval", "--replay", "recorded.json"});
  }
});

}  // namespace
