#include "sys/secrets.hpp"

#include <catch2/catch_test_macros.hpp>

TEST_CASE("of a login in JSON each token is a secret, and the lines around them are not") {
  cs::sys::remember_secret(R"({
  "auth_mode": "chatgpt",
  "tokens": {
    "refresh_token": "dummy-refresh-token-of-a-login"
  }
})");
  CHECK(cs::sys::redact("Bearer dummy-refresh-token-of-a-login") == "Bearer [redacted]");
  CHECK_FALSE(cs::sys::contains_secret(R"(  "tokens": {)"));
}
