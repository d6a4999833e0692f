#include "sys/http.hpp"

#include <curl/curl.h>

#include <algorithm>
#include <memory>
#include <mutex>

#include "core/embedded.hpp"
#include "core/text.hpp"
#include "sys/certificates.hpp"
#include "sys/clock.hpp"

namespace cs::http {
namespace {

using Easy = std::unique_ptr<CURL, decltype(&curl_easy_cleanup)>;

// A handle keeps its connection, so one that last spoke to the same origin saves a handshake.
class HandlePool {
 public:
  HandlePool() { curl_global_init(CURL_GLOBAL_DEFAULT); }

  Easy take(const std::string& origin) {
    const std::lock_guard lock(mutex_);
    if (auto idle = idle_.extract(origin)) return std::move(idle.mapped());
    return {curl_easy_init(), curl_easy_cleanup};
  }

  void give_back(const std::string& origin, Easy easy) {
    curl_easy_reset(easy.get());
    const std::lock_guard lock(mutex_);
    idle_.emplace(origin, std::move(easy));
  }

 private:
  std::mutex mutex_;
  std::multimap<std::string, Easy> idle_;
};

struct Transfer {
  const Request& request;
  Response response;
  bool too_large = false;
};

std::size_t on_body(char* data, std::size_t /*one*/, std::size_t size, void* context) {
  auto& transfer = *static_cast<Transfer*>(context);
  if (transfer.request.sink != nullptr) return std::fwrite(data, 1, size, transfer.request.sink);
  transfer.too_large = transfer.response.body.size() + size > transfer.request.max_bytes;
  if (transfer.too_large) return 0;
  transfer.response.body.append(data, size);
  return size;
}

CURLcode on_tls_context(CURL* /*easy*/, void* context, void* /*unused*/) {
  return sys::trust_certificates(static_cast<ssl_ctx_st*>(context)) ? CURLE_OK : CURLE_SSL_CACERT_BADFILE;
}

void set_options(CURL* easy, Transfer& transfer, curl_slist* headers) {
  static const auto user_agent = "countersign/" + std::string(version());
  const auto& request = transfer.request;
  curl_easy_setopt(easy, CURLOPT_URL, request.url.c_str());
  curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, CURL_HTTP_VERSION_1_1);  // a connection carries one request at a time
  curl_easy_setopt(easy, CURLOPT_CAINFO, nullptr);
  curl_easy_setopt(easy, CURLOPT_CAPATH, nullptr);
  curl_easy_setopt(easy, CURLOPT_SSL_CTX_FUNCTION, on_tls_context);
  curl_easy_setopt(easy, CURLOPT_HTTPHEADER, headers);
  curl_easy_setopt(easy, CURLOPT_USERAGENT, user_agent.c_str());
  curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, "");
  curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);  // a model can think for minutes in silence
  curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, 20L);
  curl_easy_setopt(easy, CURLOPT_TIMEOUT, std::max<long>(1, request.timeout.count()));
  curl_easy_setopt(easy, CURLOPT_LOW_SPEED_LIMIT, request.longest_silence > Seconds(0) ? 1L : 0L);
  curl_easy_setopt(easy, CURLOPT_LOW_SPEED_TIME, static_cast<long>(request.longest_silence.count()));
  curl_easy_setopt(easy, CURLOPT_FOLLOWLOCATION, request.follow_redirects ? 1L : 0L);
  curl_easy_setopt(easy, CURLOPT_MAXREDIRS, 5L);
  curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body);
  curl_easy_setopt(easy, CURLOPT_WRITEDATA, &transfer);
  if (request.method != "GET") {
    curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, request.method.c_str());
    curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
    curl_easy_setopt(easy, CURLOPT_POSTFIELDS, request.body.empty() ? "" : request.body.data());
  }
}

// When a reused connection closes with no reply, libcurl sends the request again by itself. The
// server may have acted on the first, so a repeat of anything but a GET is stopped here.
int refuse_silent_repeat(void* context, char* /*remote*/, char* /*local*/, int /*remote_port*/, int /*local_port*/) {
  return ++*static_cast<int*>(context) > 1 ? CURL_PREREQFUNC_ABORT : CURL_PREREQFUNC_OK;
}

std::string describe_failure(CURLcode code, const Transfer& transfer) {
  if (transfer.too_large) return fmt::format("the reply is larger than {} KB", transfer.request.max_bytes >> 10);
  if (code == CURLE_ABORTED_BY_CALLBACK) return "the connection closed with no reply";
  std::string message = curl_easy_strerror(code);
  if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE) {
    message += " (install ca-certificates, or set SSL_CERT_FILE to a PEM file)";
  }
  return message;
}

}  // namespace

Response send(const Request& request) {
  static auto& pool = *new HandlePool;  // the kernel closes the connections sooner than libcurl would
  const auto origin = request.url.substr(0, request.url.find('/', std::string_view("https://").size()));
  auto easy = pool.take(origin);

  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers(curl_slist_append(nullptr, "Expect:"),
                                                                      curl_slist_free_all);
  for (const auto& header : request.headers) curl_slist_append(headers.get(), header.c_str());
  Transfer transfer{request};
  set_options(easy.get(), transfer, headers.get());
  int sendings = 0;
  if (request.method != "GET" && !request.follow_redirects) {
    curl_easy_setopt(easy.get(), CURLOPT_PREREQFUNCTION, refuse_silent_repeat);
    curl_easy_setopt(easy.get(), CURLOPT_PREREQDATA, &sendings);
  }

  const auto code = curl_easy_perform(easy.get());
  long status = 0;
  curl_easy_getinfo(easy.get(), CURLINFO_RESPONSE_CODE, &status);
  if (code != CURLE_OK) {
    return {
        .error = describe_failure(code, transfer), .timed_out = code == CURLE_OPERATION_TIMEDOUT, .sent = sendings > 0};
  }
  transfer.response.status = static_cast<int>(status);
  for (curl_header* header = nullptr; (header = curl_easy_nextheader(easy.get(), CURLH_HEADER, -1, header));) {
    transfer.response.headers[text::lower(header->name)] = header->value;
  }
  pool.give_back(origin, std::move(easy));
  return std::move(transfer.response);
}

std::string Response::header(const std::string& name) const {
  const auto found = headers.find(text::lower(name));
  return found == headers.end() ? "" : found->second;
}

std::optional<Seconds> Response::retry_after() const {
  const auto value = header("retry-after");
  if (const auto seconds = text::to_number(value)) {
    return std::chrono::ceil<Seconds>(std::chrono::duration<double>(std::clamp(*seconds, 0.0, 1e9)));
  }
  const auto date = curl_getdate(value.c_str(), nullptr);
  if (date < 0) return std::nullopt;
  return std::max(Seconds(0), Time(Seconds(date)) - sys::now());
}

std::string encode(std::string_view text) {
  if (text.empty()) return "";
  const std::unique_ptr<char, decltype(&curl_free)> escaped(
      curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())), curl_free);
  return escaped.get();
}

std::string encode_path(std::string_view text) { return text::replace_all(encode(text), "%2F", "/"); }

}  // namespace cs::http
