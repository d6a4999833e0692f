// The HTTP exchange that the chat services share. Their URLs are secrets, so no error holds one.
#pragma once

#include <string>
#include <string_view>

#include "codec/json.hpp"
#include "sys/http.hpp"

namespace cs::notify {

// Waits out a short 429. Nothing else is repeated here: the service may have acted on it.
http::Response post_json(const std::string& url, const json::Value& body, Seconds timeout = Seconds(15));

// Throws Error(invalid) where the service refused this message alone, Error(denied) where it refused
// the credential, Error(conflict) for a 409 and Error(transient) otherwise. `detail` is its own words.
[[noreturn]] void fail_exchange(std::string_view service, std::string_view variable, const http::Response& response,
                                std::string_view detail);

}  // namespace cs::notify
