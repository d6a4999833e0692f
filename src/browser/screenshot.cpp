#include "browser/screenshot.hpp"

#include <algorithm>
#include <cmath>

#include "core/embedded.hpp"
#include "sys/crypto.hpp"

namespace cs::browser {
namespace {

constexpr Seconds page_load_limit{60};
constexpr Seconds quiet_limit{10};  // a page that polls is never quiet

// Follows the main frame through any redirects by script.
void await_quiet_page(DevTools& browser, const std::string& session, const json::View& navigation) {
  const auto frame = navigation["frameId"].str();
  auto loader = navigation["loaderId"].str_or();
  bool begun = false;
  bool loaded = false;
  bool quiet = false;
  const auto limit = deadline_in(page_load_limit);
  auto deadline = limit;
  while (!(loaded && quiet)) {
    const auto event = browser.next_event(deadline);
    if (!event) break;
    if ((*event)["sessionId"].str_or() != session) continue;
    const auto method = (*event)["method"].str_or();
    const auto params = (*event)["params"];
    if (method == "Page.javascriptDialogOpening") {
      browser.call("Page.handleJavaScriptDialog", json::object({{"accept", true}}), session);
    }
    if (method != "Page.lifecycleEvent" || params["frameId"].text() != frame) continue;
    const auto name = params["name"].text();
    if (begun && name == "init") {
      loader = params["loaderId"].str();
      loaded = quiet = false;
      deadline = limit;
    }
    if (params["loaderId"].text() != loader) continue;
    begun = true;
    quiet = quiet || name == "networkIdle";
    if (name == "load") {
      loaded = true;
      deadline = std::min(limit, deadline_in(quiet_limit));
    }
  }
  if (!loaded) fail(ErrorKind::transient, "The page did not load within {}.", format_duration(page_load_limit));
}

Screenshot shoot_in_tab(DevTools& browser, const std::string& session, const std::string& url,
                        const visual::Viewport& viewport) {
  const auto call = [&](std::string_view method, json::Value params = json::object()) {
    return browser.call(method, std::move(params), session);
  };
  call("Page.enable");
  call("Page.setLifecycleEventsEnabled", json::object({{"enabled", true}}));
  call("Emulation.setDeviceMetricsOverride",
       json::object(
           {{"width", viewport.width}, {"height", viewport.height}, {"deviceScaleFactor", 1}, {"mobile", false}}));
  const auto calm = json::object({{"name", "prefers-reduced-motion"}, {"value", "reduce"}});
  call("Emulation.setEmulatedMedia", json::object({{"features", json::array({calm})}}));
  if (viewport.phone) call("Emulation.setTouchEmulationEnabled", json::object({{"enabled", true}}));

  const auto navigation = call("Page.navigate", json::object({{"url", url}}));
  // An error status with no body is still a page to compare: the route may be new, or gone.
  const auto error = navigation["result"]["errorText"].str_or();
  if (!error.empty() && error != "net::ERR_HTTP_RESPONSE_CODE_FAILURE") {
    fail(ErrorKind::transient, "The page could not be opened ({}).", error);
  }
  await_quiet_page(browser, session, navigation["result"]);
  const auto settled = call("Runtime.evaluate", json::object({{"expression", embedded("browser/settle.js.txt.in")},
                                                              {"awaitPromise", true},
                                                              {"returnByValue", true}}));
  const auto page = settled["result"]["result"]["value"];

  const auto metrics = call("Page.getLayoutMetrics");
  const double height = std::ceil(metrics["result"]["cssContentSize"]["height"].number());
  const auto clip = json::object({{"x", 0},
                                  {"y", 0},
                                  {"width", viewport.width},
                                  {"height", std::clamp<double>(height, viewport.height, visual::max_page_height)},
                                  {"scale", 1}});
  const auto picture =
      call("Page.captureScreenshot",
           json::object({{"clip", clip}, {"captureBeyondViewport", true}, {"optimizeForSpeed", true}}));
  return {sys::from_base64(picture["result"]["data"].text()).value_or(""),
          error.empty() ? page["status"].small_integer() : std::max(400, page["status"].small_integer()),
          page["address"].str(), height > visual::max_page_height};
}

}  // namespace

Screenshot take_screenshot(DevTools& browser, const std::string& url, const visual::Viewport& viewport) {
  const auto made = browser.call("Target.createBrowserContext");
  const auto context = json::object({{"browserContextId", made["result"]["browserContextId"]}});
  const auto tab = browser.call("Target.createTarget", json::Value(context).set("url", "about:blank"));
  const auto attached =
      browser.call("Target.attachToTarget", json::object({{"targetId", tab["result"]["targetId"]}, {"flatten", true}}));
  try {
    auto screenshot = shoot_in_tab(browser, attached["result"]["sessionId"].str(), url, viewport);
    browser.call("Target.disposeBrowserContext", context);
    return screenshot;
  } catch (const Error&) {
    browser.call("Target.disposeBrowserContext", context);
    throw;
  }
}

}  // namespace cs::browser
