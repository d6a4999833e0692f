// One HTTP exchange, from any thread, over pooled connections. Callers decide what to retry,
// since only they know whether a request is safe to repeat.
#pragma once

#include <cstdio>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/time.hpp"

namespace cs::http {

struct Request {
  std::string method = "GET";
  std::string url;
  std::vector<std::string> headers;  // "Name: value"
  std::string_view body;
  Seconds timeout{60};
  Seconds longest_silence{0};  // 0: only the timeout applies
  std::size_t max_bytes = 64 << 20;
  bool follow_redirects = false;  // Authorization is not sent on to another host
  std::FILE* sink = nullptr;      // takes the body in place of Response::body, with no size limit
};

struct Response {
  int status = 0;     // 0: no whole reply came
  std::string error;  // why the status is 0; never holds the URL's path
  bool timed_out = false;
  bool sent = false;  // with status 0: a request other than a GET had its connection, so the server may have acted
  std::map<std::string, std::string> headers;  // names in lower case
  std::string body;

  bool ok() const { return status >= 200 && status < 300; }
  std::string header(const std::string& name) const;
  std::optional<Seconds> retry_after() const;  // in either of its forms
};

Response send(const Request& request);

std::string encode(std::string_view text);       // for a query value or one path segment
std::string encode_path(std::string_view text);  // keeps slashes

}  // namespace cs::http
