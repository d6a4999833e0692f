#include "notify/exchange.hpp"

#include <thread>

#include "core/text.hpp"
#include "sys/secrets.hpp"

namespace cs::notify {
namespace {

// A longer wait costs more in job minutes than leaving the notice to the next pass.
constexpr Seconds longest_throttle_wait{5};
constexpr int throttled_tries = 3;

}  // namespace

http::Response post_json(const std::string& url, const json::Value& body, Seconds timeout) {
  const std::string text = body.dump();
  const http::Request request{.method = "POST",
                              .url = url,
                              .headers = {"Content-Type: application/json"},
                              .body = text,
                              .timeout = timeout,
                              .max_bytes = 16 << 20};
  for (int tries = 1;; ++tries) {
    auto response = http::send(request);
    const auto wait = response.retry_after();
    if (response.status != 429 || !wait || *wait > longest_throttle_wait || tries == throttled_tries) return response;
    std::this_thread::sleep_for(*wait);
  }
}

void fail_exchange(std::string_view service, std::string_view variable, const http::Response& response,
                   std::string_view detail) {
  if (response.status == 0) {
    fail(ErrorKind::transient, "could not reach {}: {}", service, sys::redact(response.error));
  }
  const std::string said =
      fmt::format("{} answered {}: {}", service, response.status, text::clip(text::one_line(sys::redact(detail)), 200));
  switch (response.status) {
    case 400:
      throw Error(ErrorKind::invalid, said);
    case 401:
    case 403:
    case 404:
    case 410:
      fail(ErrorKind::denied, "{}; check {}", said, variable);
    case 409:
      throw Error(ErrorKind::conflict, said);
    default:
      throw Error(ErrorKind::transient, said);
  }
}

}  // namespace cs::notify
