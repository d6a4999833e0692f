// For the files of this folder alone: one call to GitHub, with the waits and repeats that are safe.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "sys/http.hpp"

namespace cs::github {

struct Exchange {
  std::string method;
  std::string url;
  std::string body;
  std::function<std::string()> token;  // asked before each try, as a wait can outlast one
  bool repeatable = false;
  std::function<bool()> took_effect;
};

http::Response perform(const Exchange& exchange);

// How long GitHub asks us to wait, where the reply is a rate limit. The first attempt is 0.
std::optional<Seconds> rate_limit_wait(const http::Response& reply, int attempt = 0);

}  // namespace cs::github
