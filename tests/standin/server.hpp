// The loopback HTTP server under every stand-in. It records each exchange and can misbehave on demand.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

namespace standin {

using Json = nlohmann::json;
using Strings = std::map<std::string, std::string>;

struct Request {
  std::string method;
  std::string target;  // as sent, with the query
  std::string path;    // decoded
  Strings query;       // also the fields of a form-encoded body
  Strings headers;     // names in lower case
  std::string body;
  Strings parts;  // of a multipart body, by field name

  std::string header(const std::string& name) const;  // empty if absent
  Json json() const;                                  // is_discarded() if the body is not JSON
};

struct Response {
  int status = 200;
  std::string body;
  Strings headers;  // Content-Type defaults to JSON
};

Response json_response(int status, const Json& body);

// What goes wrong with one request: {.status = 429, .retry_after = 1}, {.status = 502, .act = true}, {.drop = true}.
struct Fault {
  int status = 0;  // answer with this, and do not run the handler
  std::string body = R"({"message":"Injected fault"})";
  Strings headers;
  std::optional<int> retry_after;
  std::chrono::milliseconds latency{0};
  bool cut_off = false;  // run the handler, send half of its body, then close
  bool drop = false;     // close without a reply, and do not run the handler
  bool hang = false;     // as `drop`, once the client has given up
  bool act = false;      // with `status`, `drop` or `hang`: run the handler first
};

using Match = std::function<bool(const Request&)>;

// An empty method matches any. `text` is looked for in the path, `body_text` in the body.
Match request_to(const std::string& method, const std::string& text = "", const std::string& body_text = "");

struct Exchange {
  Request request;
  Response response;  // the handler's, if it ran; else the fault's
  bool handled = false;
  bool faulted = false;
  std::chrono::steady_clock::time_point began, ended;
};

enum class Transport { plain, tls };

// The self-signed certificate of every TLS stand-in in this process, in PEM; good for 127.0.0.1 and localhost.
const std::string& certificate();

// Handlers and hooks run concurrently, one thread per connection, so they must not use Catch2's assertions.
// Declare a Server after everything that its handler uses: its destructor waits for requests in flight.
class Server {
 public:
  using Handler = std::function<Response(const Request&)>;  // an exception becomes a 500 that quotes it
  static constexpr int always = -1;

  explicit Server(Handler handler, Transport transport = Transport::plain);
  ~Server();

  const std::string& url() const;  // http://127.0.0.1:PORT

  // Lets `skip` matching requests through, then spoils `times` of them.
  void inject(Match match, Fault fault, int times = 1, int skip = 0);
  void set_latency(std::chrono::milliseconds latency);

  // `before` runs ahead of faults and the handler, and may block; `after` runs ahead of the reply.
  void before(std::function<void(const Request&)> hook);
  void after(std::function<void(const Request&, Response&)> hook);
  void once_before(const Match& match, const std::function<void()>& action);
  void once_after(const Match& match, const std::function<void()>& action);
  void behave();  // forgets faults, latency and hooks

  std::vector<Exchange> log(const Match& match = {}) const;  // in order of completion
  int count(const Match& match = {}) const;
  int most_at_once() const;
  void clear_log();
  void wait_idle() const;  // until no request is in flight

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace standin
