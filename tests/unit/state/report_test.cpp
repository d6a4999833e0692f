#include <cstdlib>

#include <functional>

#include "history.hpp"
#include "report/scoreboard.hpp"
#include "report/summary.hpp"
#include "sys/files.hpp"

namespace bench {
namespace {

// With COUNTERSIGN_PAGES set, the pages are left in that folder to be looked at.
void keep_page(const std::string& name, const std::string& page) {
  if (const char* folder = std::getenv("COUNTERSIGN_PAGES")) sys::write_file(sys::Path(folder) / name, page);
}

void leave_open(Bench& b, int number, const std::string& title, Seconds ago, const std::function<void()>& story) {
  const auto now = std::exchange(b.now, b.now - ago);
  b.pull = {.subject = {shop, number},
            .title = title,
            .head_ref = "fix/1-claude",
            .base_ref = "main",
            .head = sha(number),
            .mergeability = Mergeability::clean};
  story();
  b.observe();
  b.now = now;
}

}  // namespace

TEST_CASE_METHOD(Bench, "with no data the report says so, and draws nothing") {
  const auto page = report::scoreboard_html(state, config, "acme/shop", now);
  keep_page("empty.html", page);
  CHECK(text::contains(page, "Nothing merged yet."));
  for (const auto* absent : {"<svg", "nan", "{{"}) CHECK_FALSE(text::contains(page, absent));
  CHECK_FALSE(text::contains(report::score_chart_svg(state, config, now), "nan"));
  CHECK(text::contains(report::summary_markdown(state, config, now), "| claude | **50.0** | 0.0 |"));
}

TEST_CASE_METHOD(Bench, "the report and the summary put what waits on a person first") {
  generate_history(*this, 90, 3);
  leave_open(*this, 271, "Cache shipping rates", 12min, [&] { review(), ci({CheckResult::pending}); });
  leave_open(*this, 272, "Let customers save a cart", 50min, [&] { review(), ci({CheckResult::passed}); });
  leave_open(*this, 273, "Refund part of an order", 7h, [&] { review({blocker("k3f9", FindingStatus::disputed)}); });

  const auto page = report::scoreboard_html(state, config, "acme/shop (demo data)", now);
  const auto summary = report::summary_markdown(state, config, now);
  keep_page("demo.html", page);
  keep_page("summary.md", summary + report::summary_text(state, config, now));
  keep_page("scores.svg", report::score_chart_svg(state, config, now));
  CHECK(page.find("Refund part") < page.find("save a cart"));
  CHECK(page.find("save a cart") < page.find("Cache shipping"));
  CHECK(text::contains(page, "of 3 open"));
  CHECK(text::contains(page, state.breaker_history.back().agent.str()));
  for (const auto* absent : {"<script", "nan", "inf", "src=", "yet."}) CHECK_FALSE(text::contains(page, absent));
  CHECK(summary.find("Refund part") < summary.find("save a cart"));
  CHECK_FALSE(text::contains(summary, "Cache shipping"));
}

TEST_CASE_METHOD(Bench, "others' text stays text in the report and the summary") {
  const std::string hostile = "<img src=x> @everyone {{scores}} | **bold**";
  leave_open(*this, 1, hostile, 1h, [&] {
    pull.url = "javascript:alert(1)";
    review();
    ci({CheckResult::passed});
  });
  for (int i = 0; i < 3; ++i) build(false, hostile);
  const auto page = report::scoreboard_html(state, config, hostile, now);
  CHECK(text::contains(page, "&lt;img src=x&gt; @everyone {{scores}}"));
  CHECK_FALSE(text::contains(page, "<img"));
  CHECK_FALSE(text::contains(page, "javascript:"));
  const auto summary = report::summary_markdown(state, config, now);
  const auto waiting = summary.substr(0, summary.find("### Scores"));
  for (const auto* markup : {" <img", " @everyone", "**bold**"}) CHECK_FALSE(text::contains(waiting, markup));
}

}  // namespace bench
