#include "sys/git/transport.hpp"

#include <git2/sys/errors.h>
#include <git2/sys/transport.h>

#include <cstdio>
#include <memory>

#include "sys/crypto.hpp"
#include "sys/http.hpp"

namespace cs::git {
namespace {

struct CloseReply {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

struct Subtransport : git_smart_subtransport {
  TransportContext* context = nullptr;
};

// One request and its reply. libgit2 writes all, then reads; a pack can be large, so it waits in a file.
struct Exchange : git_smart_subtransport_stream {
  TransportContext* context = nullptr;
  git_smart_service_t action{};
  std::string request;
  std::unique_ptr<std::FILE, CloseReply> reply;
};

std::optional<Error> refusal(const Remote& remote, const http::Response& response, bool pushing) {
  if (response.ok()) return std::nullopt;
  const int status = response.status;
  if (status == 0)
    return Error(ErrorKind::transient, fmt::format("Could not reach {}: {}.", remote.url, response.error));
  if (status == 401 || status == 403 || status == 404) {
    return Error(ErrorKind::denied,
                 fmt::format("{} answered {} to a git {}. Set GITHUB_TOKEN to a token with `contents: {}` on it.",
                             remote.url, status, pushing ? "push" : "fetch", pushing ? "write" : "read"));
  }
  return Error(ErrorKind::transient, fmt::format("{} answered {}. Try again later.", remote.url, status));
}

bool perform(Exchange& exchange) {
  const auto& remote = exchange.context->remote;
  const bool listing = exchange.action == GIT_SERVICE_UPLOADPACK_LS || exchange.action == GIT_SERVICE_RECEIVEPACK_LS;
  const bool pushing = exchange.action == GIT_SERVICE_RECEIVEPACK_LS || exchange.action == GIT_SERVICE_RECEIVEPACK;
  const std::string service = pushing ? "git-receive-pack" : "git-upload-pack";
  exchange.reply.reset(std::tmpfile());
  if (!exchange.reply) {
    exchange.context->failure =
        Error(ErrorKind::conflict, "Could not create a temporary file. Free some space in /tmp.");
    return false;
  }
  // Some servers speak the smart protocol only to a client that calls itself git.
  http::Request request{.method = listing ? "GET" : "POST",
                        .url = remote.url + (listing ? "/info/refs?service=" : "/") + service,
                        .headers = {"User-Agent: git/2.0 (countersign)"},
                        .body = exchange.request,
                        .timeout = listing ? Seconds(60) : Seconds(600),
                        .sink = exchange.reply.get()};
  if (!listing) {
    request.headers.push_back("Content-Type: application/x-" + service + "-request");
    request.headers.push_back("Accept: application/x-" + service + "-result");
  }
  if (!remote.token.empty()) {
    request.headers.push_back("Authorization: Basic " + sys::to_base64("x-access-token:" + remote.token));
  }
  exchange.context->failure = refusal(remote, http::send(request), pushing);
  std::rewind(exchange.reply.get());
  return !exchange.context->failure;
}

int read_reply(git_smart_subtransport_stream* stream, char* buffer, std::size_t size, std::size_t* got) {
  auto& exchange = *static_cast<Exchange*>(stream);
  if (!exchange.reply && !perform(exchange)) {
    git_error_set_str(GIT_ERROR_NET, exchange.context->failure->what());
    return GIT_ERROR;
  }
  *got = std::fread(buffer, 1, size, exchange.reply.get());
  return 0;
}

int begin_exchange(git_smart_subtransport_stream** out, git_smart_subtransport* owner, const char* /*url*/,
                   git_smart_service_t action) {
  auto exchange = std::make_unique<Exchange>();
  exchange->subtransport = owner;
  exchange->context = static_cast<Subtransport*>(owner)->context;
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
