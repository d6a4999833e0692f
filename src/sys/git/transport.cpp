#include "sys/git/transport.hpp"

#include <git2/sys/transport.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdio>
#include <memory>
#include <mutex>

#include "core/text.hpp"
#include "sys/crypto.hpp"
#include "sys/http.hpp"

namespace cs::git {
namespace {

// A pack can be large, so it waits in a file.
using PackFile = std::shared_ptr<std::FILE>;

struct Subtransport : git_smart_subtransport {
  TransportContext* context = nullptr;
  std::string sent_ahead;
  PackFile pack_ahead;
};

// One request and its reply, which is `pack` or else `text`. libgit2 writes all, then reads.
struct Exchange : git_smart_subtransport_stream {
  git_smart_service_t action{};
  std::string request;
  bool performed = false;
  PackFile pack;
  std::string text;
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

std::string send_request(const Remote& remote, git_smart_service_t action, std::string_view body = "",
                         std::FILE* sink = nullptr) {
  const bool listing = action == GIT_SERVICE_UPLOADPACK_LS || action == GIT_SERVICE_RECEIVEPACK_LS;
  const bool pushing = action == GIT_SERVICE_RECEIVEPACK_LS || action == GIT_SERVICE_RECEIVEPACK;
  const std::string service = pushing ? "git-receive-pack" : "git-upload-pack";
  // Some servers speak the smart protocol only to a client that calls itself git.
  http::Request request{.method = listing ? "GET" : "POST",
                        .url = remote.url + (listing ? "/info/refs?service=" : "/") + service,
                        .headers = {"User-Agent: git/2.0 (countersign)"},
                        .body = body,
                        .timeout = listing ? Seconds(60) : Seconds(600),
                        .longest_silence = Seconds(60),  // a busy git server sends a packet every few seconds
                        .sink = sink};
  if (!listing) {
    request.headers.push_back("Content-Type: application/x-" + service + "-request");
    request.headers.push_back("Accept: application/x-" + service + "-result");
  }
  if (!remote.token.empty()) {
    request.headers.push_back("Authorization: Basic " + sys::to_base64("x-access-token:" + remote.token));
  }
  auto response = http::send(request);
  if (const auto error = refusal(remote, response, pushing)) throw Error(*error);
  return std::move(response.body);
}

PackFile request_pack(const Remote& remote, std::string_view body) {
  constexpr auto no_space = "Could not write a temporary file. Free some space in /tmp.";
  std::FILE* file = std::tmpfile();
  if (file == nullptr) fail(ErrorKind::conflict, no_space);
  PackFile pack(file, std::fclose);
  send_request(remote, GIT_SERVICE_UPLOADPACK, body, file);
  if (std::fflush(file) != 0) fail(ErrorKind::conflict, no_space);
  return pack;
}

// With its four digits. A flush packet has no more; a damaged one is for libgit2 to refuse.
std::size_t packet_length(std::string_view text) {
  std::size_t length = 0;
  std::from_chars(text.data(), text.data() + std::min<std::size_t>(text.size(), 4), length, 16);
  return std::max<std::size_t>(length, 4);
}

// GitHub lists a ref for every pull request there ever was, and libgit2 is slow over each.
std::string list_branches(const Remote& remote, git_smart_service_t action) {
  const auto listing = send_request(remote, action);
  std::string kept;
  for (std::string_view rest = listing; !rest.empty();) {
    const auto packet = rest.substr(0, packet_length(rest));
    rest.remove_prefix(packet.size());
    const bool unused = text::contains(packet, " refs/pull/") || text::contains(packet, " refs/tags/");
    const bool has_capabilities = packet.find('\0') != std::string_view::npos;
    if (!unused || has_capabilities) kept += packet;
  }
  return kept;
}

// libgit2 leaves out of a push only what the listed refs reach. Where the base branch has moved on
// from a shallow parent that is nothing, and the whole tree would be sent.
std::string list_for_push(const TransportContext& context) {
  auto listing = list_branches(context.remote, GIT_SERVICE_RECEIVEPACK_LS);
  if (!listing.ends_with("0000")) return listing;
  for (const auto& commit : context.held) listing.insert(listing.size() - 4, fmt::format("0033{} .have\n", commit));
  return listing;
}

std::string list_for_fetch(const TransportContext& context) {
  static std::mutex mutex;
  static std::pair<std::string, std::string> last;
  if (const std::lock_guard lock(mutex); context.listing == Listing::any && last.first == context.remote.url) {
    return last.second;
  }
  auto listing = list_branches(context.remote, GIT_SERVICE_UPLOADPACK_LS);
  const std::lock_guard lock(mutex);
  last = {context.remote.url, listing};
  return listing;
}

// The length of the reply's packets up to and including the first flush packet.
std::size_t length_of_first_section(const PackFile& pack) {
  for (std::size_t offset = 0;;) {
    std::array<char, 4> digits{};
    if (pread(fileno(pack.get()), digits.data(), 4, static_cast<off_t>(offset)) != 4) return offset;
    const auto length = packet_length({digits.data(), 4});
    offset += length;
    if (length == 4) return offset;
  }
}

void perform(Exchange& exchange, Subtransport& transport) {
  const auto& remote = transport.context->remote;
  const auto& request = exchange.request;
  if (exchange.action == GIT_SERVICE_UPLOADPACK_LS) {
    exchange.text = list_for_fetch(*transport.context);
  } else if (exchange.action == GIT_SERVICE_RECEIVEPACK_LS) {
    exchange.text = list_for_push(*transport.context);
  } else if (exchange.action == GIT_SERVICE_RECEIVEPACK) {
    exchange.text = send_request(remote, exchange.action, request);
  } else if (request == transport.sent_ahead) {
    exchange.pack = transport.pack_ahead;
  } else if (request.ends_with("deepen 1\n0000") && !transport.pack_ahead) {
    // libgit2 asks where a shallow fetch ends, then asks the same again with "done". The second
    // reply starts with the first, so one round trip serves both.
    transport.sent_ahead = request + "0009done\n";
    exchange.pack = transport.pack_ahead = request_pack(remote, transport.sent_ahead);
    exchange.end = length_of_first_section(exchange.pack);
  } else {
    exchange.pack = request_pack(remote, request);
  }
}

int read_reply(git_smart_subtransport_stream* stream, char* buffer, std::size_t size, std::size_t* got) {
  auto& exchange = *static_cast<Exchange*>(stream);
  auto& transport = *static_cast<Subtransport*>(stream->subtransport);
  try {
    if (!std::exchange(exchange.performed, true)) perform(exchange, transport);
  } catch (...) {
    transport.context->failure = std::current_exception();
    return GIT_ERROR;
  }
  if (exchange.pack) {
    const auto count = pread(fileno(exchange.pack.get()), buffer, std::min(size, exchange.end - exchange.offset),
                             static_cast<off_t>(exchange.offset));
    if (count < 0) return GIT_ERROR;
    *got = static_cast<std::size_t>(count);
  } else {
    // In small pieces, since libgit2 moves all that it holds after each line.
    *got = exchange.text.copy(buffer, std::min<std::size_t>(size, 1024), exchange.offset);
  }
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
