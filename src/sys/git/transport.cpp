#include "sys/git/transport.hpp"

#include <git2/sys/transport.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <memory>
#include <mutex>

#include "sys/crypto.hpp"
#include "sys/http.hpp"

namespace cs::git {
namespace {

// A reply waits in a file: on disk for a pack, which can be large, and otherwise in memory.
using Reply = std::shared_ptr<std::FILE>;

struct Subtransport : git_smart_subtransport {
  TransportContext* context = nullptr;
  std::string sent_ahead;
  Reply reply_ahead;
};

// One request and its reply. libgit2 writes all, then reads.
struct Exchange : git_smart_subtransport_stream {
  git_smart_service_t action{};
  std::string request;
  Reply reply;
  std::size_t offset = 0;
  std::size_t end = SIZE_MAX;
};

std::optional<Error> refusal(const Remote& remote, const http::Response& response, bool pushing) {
  if (response.ok()) return std::nullopt;
  const int status = response.status;
  if (status == 0)
    return Error(ErrorKind::transient, fmt::format("Could not reach {}: {}.", remote.url, response.error));
  if (status / 100 == 3) {
    return Error(ErrorKind::invalid,
                 fmt::format("{} has moved. Name its new address with `git remote set-url`, or --repo.", remote.url));
  }
  if (status == 401 || status == 403 || status == 404) {
    return Error(ErrorKind::denied,
                 fmt::format("{} answered {} to a git {}. Set GITHUB_TOKEN to a token with `contents: {}` on it.",
                             remote.url, status, pushing ? "push" : "fetch", pushing ? "write" : "read"));
  }
  return Error(ErrorKind::transient, fmt::format("{} answered {}. Try again later.", remote.url, status));
}

[[noreturn]] void fail_for_space() {
  fail(ErrorKind::conflict, "Could not write a temporary file. Free some space in /tmp.");
}

Reply send_request(const Remote& remote, git_smart_service_t action, std::string_view body) {
  const bool listing = action == GIT_SERVICE_UPLOADPACK_LS || action == GIT_SERVICE_RECEIVEPACK_LS;
  const bool pushing = action == GIT_SERVICE_RECEIVEPACK_LS || action == GIT_SERVICE_RECEIVEPACK;
  const std::string service = pushing ? "git-receive-pack" : "git-upload-pack";
  std::FILE* file =
      action == GIT_SERVICE_UPLOADPACK ? std::tmpfile() : fdopen(memfd_create("reply", MFD_CLOEXEC), "w+");
  if (file == nullptr) fail_for_space();
  Reply reply(file, std::fclose);
  // Some servers speak the smart protocol only to a client that calls itself git.
  http::Request request{.method = listing ? "GET" : "POST",
                        .url = remote.url + (listing ? "/info/refs?service=" : "/") + service,
                        .headers = {"User-Agent: git/2.0 (countersign)"},
                        .body = body,
                        .timeout = listing ? Seconds(60) : Seconds(600),
                        .longest_silence = Seconds(60),  // a busy git server sends a packet every few seconds
                        .sink = file};
  if (!listing) {
    request.headers.push_back("Content-Type: application/x-" + service + "-request");
    request.headers.push_back("Accept: application/x-" + service + "-result");
  }
  if (!remote.token.empty()) {
    request.headers.push_back("Authorization: Basic " + sys::to_base64("x-access-token:" + remote.token));
  }
  if (const auto error = refusal(remote, http::send(request), pushing)) throw Error(*error);
  if (std::fflush(file) != 0) fail_for_space();
  return reply;
}

// libgit2 leaves out of a push only what the listed refs reach. Where the base branch has moved on
// from a shallow parent that is nothing, and the whole tree would be sent.
Reply list_for_push(const TransportContext& context) {
  auto reply = send_request(context.remote, GIT_SERVICE_RECEIVEPACK_LS, "");
  std::fseek(reply.get(), -4, SEEK_END);  // the closing flush packet
  for (const auto& commit : context.held) fmt::print(reply.get(), "0033{} .have\n", commit);
  std::fputs("0000", reply.get());
  std::fflush(reply.get());
  return reply;
}

Reply list_for_fetch(const TransportContext& context) {
  static std::mutex mutex;
  static std::pair<std::string, Reply> last;
  if (const std::lock_guard lock(mutex); context.listing == Listing::any && last.first == context.remote.url) {
    return last.second;
  }
  auto reply = send_request(context.remote, GIT_SERVICE_UPLOADPACK_LS, "");
  const std::lock_guard lock(mutex);
  last = {context.remote.url, reply};
  return reply;
}

// The length of the reply's packets up to and including the first flush packet.
std::size_t length_of_first_section(const Reply& reply) {
  for (std::size_t offset = 0;;) {
    std::array<char, 5> digits{};
    if (pread(fileno(reply.get()), digits.data(), 4, static_cast<off_t>(offset)) != 4) return offset;
    const auto length = std::strtoul(digits.data(), nullptr, 16);
    if (length < 4) return offset + 4;
    offset += length;
  }
}

void perform(Exchange& exchange, Subtransport& transport) {
  const auto& remote = transport.context->remote;
  const auto& request = exchange.request;
  const bool fetching = exchange.action == GIT_SERVICE_UPLOADPACK;
  if (exchange.action == GIT_SERVICE_UPLOADPACK_LS) {
    exchange.reply = list_for_fetch(*transport.context);
  } else if (exchange.action == GIT_SERVICE_RECEIVEPACK_LS) {
    exchange.reply = list_for_push(*transport.context);
  } else if (fetching && request == transport.sent_ahead) {
    exchange.reply = transport.reply_ahead;
  } else if (fetching && request.ends_with("deepen 1\n0000") && !transport.reply_ahead) {
    // libgit2 asks where a shallow fetch ends, then asks the same again with "done". The second
    // reply starts with the first, so one round trip serves both.
    transport.sent_ahead = request + "0009done\n";
    exchange.reply = transport.reply_ahead = send_request(remote, exchange.action, transport.sent_ahead);
    exchange.end = length_of_first_section(exchange.reply);
  } else {
    exchange.reply = send_request(remote, exchange.action, request);
  }
}

int read_reply(git_smart_subtransport_stream* stream, char* buffer, std::size_t size, std::size_t* got) {
  auto& exchange = *static_cast<Exchange*>(stream);
  auto& transport = *static_cast<Subtransport*>(stream->subtransport);
  try {
    if (!exchange.reply) perform(exchange, transport);
  } catch (...) {
    transport.context->failure = std::current_exception();
    return GIT_ERROR;
  }
  const auto count = pread(fileno(exchange.reply.get()), buffer, std::min(size, exchange.end - exchange.offset),
                           static_cast<off_t>(exchange.offset));
  if (count < 0) return GIT_ERROR;
  *got = static_cast<std::size_t>(count);
  exchange.offset += *got;
  return 0;
}

int begin_exchange(git_smart_subtransport_stream** out, git_smart_subtransport* owner, const char* /*url*/,
                   git_smart_service_t action) {
  auto exchange = std::make_unique<Exchange>();
  exchange->subtransport = owner;
  exchange->action = action;
  exchange->read = read_reply;
  exchange->write = [](git_smart_subtransport_stream* stream, const char* data, std::size_t size) {
    static_cast<Exchange*>(stream)->request.append(data, size);
    return 0;
  };
  exchange->free = [](git_smart_subtransport_stream* stream) { delete static_cast<Exchange*>(stream); };
  *out = exchange.release();
  return 0;
}

int make_subtransport(git_smart_subtransport** out, git_transport* /*owner*/, void* context) {
  auto subtransport = std::make_unique<Subtransport>();
  subtransport->context = static_cast<TransportContext*>(context);
  subtransport->action = begin_exchange;
  subtransport->close = [](git_smart_subtransport*) { return 0; };
  subtransport->free = [](git_smart_subtransport* self) { delete static_cast<Subtransport*>(self); };
  *out = subtransport.release();
  return 0;
}

}  // namespace

int make_transport(git_transport** out, git_remote* owner, TransportContext& context) {
  git_smart_subtransport_definition definition{make_subtransport, 1, &context};
  return git_transport_smart(out, owner, &definition);
}

}  // namespace cs::git
