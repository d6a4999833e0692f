#include "github/exchange.hpp"

#include <algorithm>
#include <thread>

#include "core/text.hpp"
#include "github/client.hpp"
#include "sys/clock.hpp"
#include "sys/console.hpp"
#include "sys/secrets.hpp"

namespace cs::github {
namespace {

constexpr int max_tries = 4;
// A job is billed while it waits; past this, the next event or the daily pass is cheaper.
constexpr Seconds longest_wait{120};

// No API version is named: GitHub retires each in time, and a pinned action must outlive that.
http::Response send_once(const Exchange& exchange) {
  http::Request request{.method = exchange.method,
                        .url = exchange.url,
                        .headers = {"Accept: application/vnd.github+json", "Authorization: Bearer " + exchange.token()},
                        .body = exchange.body,
                        .follow_redirects = exchange.method == "GET"};
  if (!exchange.body.empty()) request.headers.emplace_back("Content-Type: application/json");
  auto reply = http::send(request);
  // A write to a repository that was renamed. The token goes to no other host.
  request.url = reply.header("location");
  const auto api = exchange.url.substr(0, exchange.url.find("/repos/")) + "/";
  if (reply.status == 307 && request.url.starts_with(api)) return http::send(request);
  return reply;
}

std::string words_of_failure(const http::Response& reply) {
  try {
    const json::Document body(reply.body, "GitHub's reply");
    std::string words = body["message"].str_or();
    for (const auto& error : body["errors"].items_or_none()) {
      const auto detail = error.is_text() ? error.str() : error["message"].str_or(error["code"].str_or());
      words += (words.empty() ? "" : ": ") + detail;
    }
    return words;
  } catch (const Error&) {
    return "";  // a proxy's error page
  }
}

bool speaks_of_rate_limit(const http::Response& reply) {
  const auto words = text::lower(words_of_failure(reply));
  return text::contains(words, "rate limit") || text::contains(words, "submitted too quickly");
}

// GraphQL refuses with a 200 that holds an error and no data.
bool may_be_rate_limit(const http::Response& reply) {
  if (reply.status != 200) return reply.status == 403 || reply.status == 429 || reply.status == 422;
  return reply.body.size() < 2000 && text::contains(reply.body, "\"errors\"") && speaks_of_rate_limit(reply);
}

}  // namespace

std::string failure_text(const http::Response& reply) {
  if (reply.status == 0) return reply.error;
  const auto words = text::clip(text::one_line(sys::redact(words_of_failure(reply))), 500);
  return words.empty() ? fmt::format("HTTP {}", reply.status) : fmt::format("{} (HTTP {})", words, reply.status);
}

bool outcome_unknown(const http::Response& reply) { return reply.status == 0 || reply.status >= 500; }

std::optional<Seconds> rate_limit_wait(const http::Response& reply, int attempt) {
  if (!may_be_rate_limit(reply)) return std::nullopt;
  if (const auto asked = reply.retry_after()) return asked;
  const auto reset = text::to_integer(reply.header("x-ratelimit-reset"));
  if (reply.status != 422 && reply.header("x-ratelimit-remaining") == "0" && reset) {
    return std::max(Time(Seconds(*reset)) - sys::now(), Seconds(0)) + Seconds(1);
  }
  // A secondary limit need not say how long; GitHub asks for a minute, and longer each time.
  if (reply.status != 429 && !speaks_of_rate_limit(reply)) return std::nullopt;
  return Seconds(60 << attempt);
}

void fail_call(const http::Response& reply, std::string_view doing) {
  const auto failure = fmt::format("could not {}: {}.", doing, failure_text(reply));
  if (const auto wait = rate_limit_wait(reply)) {
    fail(ErrorKind::transient, "{} GitHub's rate limit lifts in {}; run this again then.", failure,
         format_duration(*wait));
  }
  if (outcome_unknown(reply)) fail(ErrorKind::transient, "{} Try again later.", failure);
  if (reply.status == 401) fail(ErrorKind::denied, "{} The GitHub token is wrong or has expired; replace it.", failure);
  if (reply.status == 403) {
    const auto needed = reply.header("x-accepted-github-permissions");
    fail(ErrorKind::denied, "{} The token needs {}; `countersign doctor` checks it.", failure,
         needed.empty() ? "more permissions" : needed);
  }
  if (reply.status == 404) fail(ErrorKind::conflict, "{} It does not exist, or the token cannot see it.", failure);
  throw Error(ErrorKind::conflict, failure);
}

http::Response perform(const Exchange& exchange) {
  for (int attempt = 0;; ++attempt) {
    auto reply = send_once(exchange);
    const auto wait = rate_limit_wait(reply, attempt);
    const bool safe = exchange.repeatable || exchange.took_effect;
    if (wait ? *wait > longest_wait : !(outcome_unknown(reply) && safe)) return reply;

    const bool last = attempt + 1 == max_tries;
    if (last && !exchange.took_effect) return reply;
    if (wait) {
      sys::progress("GitHub asks to wait {}", format_duration(*wait));
      std::this_thread::sleep_for(*wait);
    } else {
      // A write that timed out at GitHub's edge may still be on its way into the database.
      sys::back_off(attempt, std::chrono::milliseconds(exchange.took_effect ? 1000 : 250));
    }
    if ((exchange.took_effect && exchange.took_effect()) || last) return reply;
  }
}

}  // namespace cs::github
