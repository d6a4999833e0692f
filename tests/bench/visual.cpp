// The time includes that of real Chromium.
#include <fmt/core.h>

#include "bench/bench.hpp"

namespace {

standin::Server::Handler shop_pages(int total) {
  return [total](const standin::Request& request) -> standin::Response {
    return {200,
            fmt::format("<!doctype html><h1>{}</h1><p>Total: {}", request.path, total),
            {{"Content-Type", "text/html"}}};
  };
}

const bench::Case visual_case("visual", [] {
  const standin::Server before(shop_pages(3)), after(shop_pages(4));
  for (const int pages : {1, 10}) {
    rig::Args args{"visual", "--before", before.url(), "--after", after.url(), "--browser", rig::tool("chromium")};
    for (int i = 0; i < pages; ++i) args.insert(args.end(), {"--route", fmt::format("/page-{}", i)});
    bench::measure(fmt::format("visual, {} page{}", pages, pages == 1 ? "" : "s"),
                   [&](rig::World& world) { return world.command(args); }, {.runs = 1});
  }
});

}  // namespace
