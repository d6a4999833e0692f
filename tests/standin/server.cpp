#include "standin/server.hpp"

#ifndef CPPHTTPLIB_OPENSSL_SUPPORT
#define CPPHTTPLIB_OPENSSL_SUPPORT
#endif
#define CPPHTTPLIB_USE_POLL  // select() fails past 1,024 open files
#define CPPHTTPLIB_LISTEN_BACKLOG 256
#define CPPHTTPLIB_KEEPALIVE_TIMEOUT_CHECK_INTERVAL_USECOND 200000
#define CPPHTTPLIB_FORM_URL_ENCODED_PAYLOAD_MAX_LENGTH (1 << 20)
#include <httplib.h>
#include <openssl/pem.h>

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

namespace standin {
namespace {

struct Identity {
  std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key{EVP_EC_gen("P-256"), EVP_PKEY_free};
  std::unique_ptr<X509, decltype(&X509_free)> cert{X509_new(), X509_free};
  std::string pem;

  Identity() {
    X509_set_version(cert.get(), X509_VERSION_3);
    ASN1_INTEGER_set(X509_get_serialNumber(cert.get()), 1);
    X509_gmtime_adj(X509_getm_notBefore(cert.get()), -3600);
    X509_gmtime_adj(X509_getm_notAfter(cert.get()), 86400);
    X509_set_pubkey(cert.get(), key.get());
    X509_NAME* name = X509_get_subject_name(cert.get());
    X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC, reinterpret_cast<const unsigned char*>("stand-in"), -1, -1, 0);
    X509_set_issuer_name(cert.get(), name);
    X509_EXTENSION* hosts = X509V3_EXT_conf_nid(nullptr, nullptr, NID_subject_alt_name, "IP:127.0.0.1,DNS:localhost");
    X509_add_ext(cert.get(), hosts, -1);
    X509_EXTENSION_free(hosts);
    X509_sign(cert.get(), key.get(), EVP_sha256());

    const std::unique_ptr<BIO, decltype(&BIO_free)> out(BIO_new(BIO_s_mem()), BIO_free);
    PEM_write_bio_X509(out.get(), cert.get());
    char* data = nullptr;
    const long size = BIO_get_mem_data(out.get(), &data);
    pem.assign(data, size);
  }
};

const Identity& tls_identity() {
  static const Identity identity;
  return identity;
}

// A fixed pool would make blocked handlers and idle connections delay the others.
class ThreadPerConnection : public httplib::TaskQueue {
 public:
  bool enqueue(std::function<void()> serve) override {
    threads_.emplace_back(std::move(serve));
    return true;
  }
  void shutdown() override { threads_.clear(); }

 private:
  std::vector<std::jthread> threads_;
};

// httplib can abandon a reply only from its header writer, which is not told the request.
thread_local bool abandon_reply = false;

// Older versions of httplib cannot tell, and then a hung request lasts until the server stops.
bool client_left(const auto& raw) {
  if constexpr (requires { raw.is_connection_closed(); }) return raw.is_connection_closed();
  return false;
}

Request request_from(const httplib::Request& raw) {
  Request request{.method = raw.method, .target = raw.target, .path = raw.path, .body = raw.body};
  request.query.insert(raw.params.begin(), raw.params.end());
  for (const auto& [name, value] : raw.headers) {
    std::string lower = name;
    for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    request.headers[lower] = value;
  }
  for (const auto& [name, part] : raw.files) request.parts[name] = part.content;
  return request;
}

void send_reply(const Response& response, bool cut_off, httplib::Response& raw) {
  raw.status = response.status;
  std::string type = "application/json; charset=utf-8";
  for (const auto& [name, value] : response.headers) {
    if (strcasecmp(name.c_str(), "content-type") == 0) {
      type = value;
    } else {
      raw.set_header(name, value);
    }
  }
  if (response.body.empty()) {
    abandon_reply = abandon_reply || cut_off;
  } else if (cut_off) {
    raw.set_content_provider(response.body.size(), type, [body = response.body](auto, auto, httplib::DataSink& sink) {
      sink.write(body.data(), body.size() / 2);
      return false;
    });
  } else {
    raw.set_content(response.body, type);
  }
}

}  // namespace

std::string Request::header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

Json Request::json() const { return Json::parse(body, nullptr, false); }

Response json_response(int status, const Json& body) {
  return {status, body.dump(-1, ' ', false, Json::error_handler_t::replace)};
}

Match request_to(const std::string& method, const std::string& text, const std::string& body_text) {
  return [=](const Request& request) {
    return (method.empty() || request.method == method) && request.path.find(text) != std::string::npos &&
           request.body.find(body_text) != std::string::npos;
  };
}

const std::string& certificate() { return tls_identity().pem; }

struct Server::Parts {
  struct Rule {
    Match match;
    Fault fault;
    int times, skip;
  };
  struct Hooks {
    std::vector<std::function<void(const Request&)>> before;
    std::vector<std::function<void(const Request&, Response&)>> after;
    std::chrono::milliseconds latency{0};
  };

  Handler handler;
  std::unique_ptr<httplib::Server> http;
  std::string url;
  std::thread listener;
  std::atomic<bool> stopping = false;

  std::mutex mutex;  // guards what follows
  std::condition_variable idle;
  std::vector<Rule> rules;
  Hooks hooks;
  std::vector<Exchange> log;
  int in_flight = 0, most_at_once = 0;

  Hooks enter() {
    const std::lock_guard lock(mutex);
    most_at_once = std::max(most_at_once, ++in_flight);
    return hooks;
  }

  std::optional<Fault> fault_for(const Request& request) {
    const std::lock_guard lock(mutex);
    for (Rule& rule : rules) {
      if (rule.times == 0 || (rule.match && !rule.match(request)) || rule.skip-- > 0) continue;
      if (rule.times != always) --rule.times;
      return rule.fault;
    }
    return std::nullopt;
  }

  void serve(const httplib::Request& raw, httplib::Response& raw_reply) {
    Exchange exchange{.request = request_from(raw), .began = std::chrono::steady_clock::now()};
    const Hooks now = enter();
    Fault fault;
    try {
      for (const auto& hook : now.before) hook(exchange.request);
      const auto injected = fault_for(exchange.request);
      exchange.faulted = injected.has_value();
      fault = injected.value_or(Fault{});
      std::this_thread::sleep_for(now.latency + fault.latency);
      if (fault.act || !(fault.status || fault.drop || fault.hang)) {
        exchange.response = handler(exchange.request);
        exchange.handled = true;
      }
      for (const auto& hook : now.after) hook(exchange.request, exchange.response);
    } catch (const std::exception& error) {
      exchange.response = json_response(500, {{"message", std::string("The stand-in failed: ") + error.what()}});
    }

    Response spoiled{fault.status, fault.body, fault.headers};
    if (fault.retry_after) spoiled.headers["Retry-After"] = std::to_string(*fault.retry_after);
    abandon_reply = fault.drop || fault.hang;
    send_reply(fault.status ? spoiled : exchange.response, fault.cut_off, raw_reply);
    if (exchange.faulted && !exchange.handled) exchange.response = spoiled;

    exchange.ended = std::chrono::steady_clock::now();
    {
      const std::lock_guard lock(mutex);
      log.push_back(std::move(exchange));
      --in_flight;
    }
    idle.notify_all();
    while (fault.hang && !stopping && !client_left(raw)) {
      std::this_thread::sleep_for(std::chrono::milliseconds(200));
    }
  }
};

Server::Server(Handler handler, Transport transport) : parts_(std::make_unique<Parts>()) {
  const bool tls = transport == Transport::tls;
  parts_->handler = std::move(handler);
  parts_->http = tls ? std::make_unique<httplib::SSLServer>(tls_identity().cert.get(), tls_identity().key.get())
                     : std::make_unique<httplib::Server>();
  httplib::Server& http = *parts_->http;
  http.new_task_queue = [] { return new ThreadPerConnection; };
  http.set_tcp_nodelay(true).set_keep_alive_max_count(1'000'000).set_keep_alive_timeout(120).set_read_timeout(120);
  http.set_write_timeout(120).set_socket_options([](socket_t) {});  // the default lets two servers share a port
  http.set_header_writer([](httplib::Stream& stream, httplib::Headers& headers) -> ssize_t {
    std::string lines;
    for (const auto& [name, value] : headers) lines += name + ": " + value + "\r\n";
    return std::exchange(abandon_reply, false) ? 0 : stream.write(lines + "\r\n");
  });
  const httplib::Server::Handler serve = [this](const auto& request, auto& reply) { parts_->serve(request, reply); };
  const std::string any = R"([\s\S]*)";
  http.Get(any, serve).Post(any, serve).Put(any, serve).Patch(any, serve).Delete(any, serve);

  const int port = http.bind_to_any_port("127.0.0.1");
  if (port < 0) throw std::runtime_error("The stand-in could not listen on 127.0.0.1");
  parts_->url = std::string(tls ? "https" : "http") + "://127.0.0.1:" + std::to_string(port);
  parts_->listener = std::thread([&http] { http.listen_after_bind(); });
  http.wait_until_ready();
}

Server::~Server() {
  parts_->stopping = true;
  parts_->http->stop();
  parts_->listener.join();
}

const std::string& Server::url() const { return parts_->url; }

void Server::inject(Match match, Fault fault, int times, int skip) {
  const std::lock_guard lock(parts_->mutex);
  parts_->rules.push_back({std::move(match), std::move(fault), times, skip});
}

void Server::set_latency(std::chrono::milliseconds latency) {
  const std::lock_guard lock(parts_->mutex);
  parts_->hooks.latency = latency;
}

void Server::before(std::function<void(const Request&)> hook) {
  const std::lock_guard lock(parts_->mutex);
  parts_->hooks.before.push_back(std::move(hook));
}

void Server::after(std::function<void(const Request&, Response&)> hook) {
  const std::lock_guard lock(parts_->mutex);
  parts_->hooks.after.push_back(std::move(hook));
}

namespace {
auto on_first_match(const Match& match, const std::function<void()>& action) {
  return [=, done = std::make_shared<std::atomic<bool>>()](const Request& request, auto&...) {
    if ((!match || match(request)) && !done->exchange(true)) action();
  };
}
}  // namespace

void Server::once_before(const Match& match, const std::function<void()>& action) {
  before(on_first_match(match, action));
}
void Server::once_after(const Match& match, const std::function<void()>& action) {
  after(on_first_match(match, action));
}

void Server::behave() {
  const std::lock_guard lock(parts_->mutex);
  parts_->rules.clear();
  parts_->hooks = {};
}

std::vector<Exchange> Server::log(const Match& match) const {
  const std::lock_guard lock(parts_->mutex);
  std::vector<Exchange> found;
  for (const Exchange& exchange : parts_->log) {
    if (!match || match(exchange.request)) found.push_back(exchange);
  }
  return found;
}

int Server::count(const Match& match) const { return static_cast<int>(log(match).size()); }

int Server::most_at_once() const {
  const std::lock_guard lock(parts_->mutex);
  return parts_->most_at_once;
}

void Server::clear_log() {
  const std::lock_guard lock(parts_->mutex);
  parts_->log.clear();
  parts_->most_at_once = parts_->in_flight;
}

void Server::wait_idle() const {
  std::unique_lock lock(parts_->mutex);
  parts_->idle.wait(lock, [this] { return parts_->in_flight == 0; });
}

}  // namespace standin
