#include "browser/site.hpp"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include "browser/devtools.hpp"
#include "core/signature.hpp"
#include "sys/clock.hpp"
#include "sys/git/checkout.hpp"
#include "sys/http.hpp"

namespace cs::browser {
namespace {

int free_loopback_port() {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  const int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const bool bound = bind(probe, generic, size) == 0 && getsockname(probe, generic, &size) == 0;
  close(probe);
  if (!bound) fail(ErrorKind::transient, "No port is free to serve the site on.");
  return ntohs(address.sin_port);
}

}  // namespace

Site::Site(const git::Repository& objects, const Sha& commit, const std::string& command)
    : folder_(std::make_unique<sys::TempDir>()) {
  git::check_out(objects, commit, folder_->path());
  const auto port = std::to_string(free_loopback_port());
  url_ = "http://localhost:" + port;  // some servers listen on ::1 alone
  auto serve = sys::shell_command(command, folder_->path());
  serve.environment["PORT"] = port;
  server_ = std::make_unique<sys::Background>(serve);
}

void Site::await(const std::vector<std::string>& routes, Seconds wait) {
  const auto deadline = deadline_in(wait);
  const auto output = [&] { return server_ ? " " + error_lines(server_->output()) : ""; };
  for (int attempt = 0;; ++attempt) {
    http::Response reply;
    for (const auto& route : routes) {
      reply = http::send({.url = url_ + route, .timeout = std::min(wait, Seconds(30))});
      if (reply.status == 0) break;
      // A host answers 404 until a preview is deployed, whereas our own server is up once it answers at all.
      if (reply.status < 400 || (server_ && reply.status == 404)) return;
    }
    if (reply.status == 401 || reply.status == 403) {
      fail(ErrorKind::conflict, "{} wants a login (HTTP {}). Make previews public, or set visual.serve.", url_,
           reply.status);
    }
    if (const auto code = server_ ? server_->exit_code() : std::nullopt) {
      fail(ErrorKind::conflict, "visual.serve exited with code {}; it must keep serving on $PORT.{}", *code, output());
    }
    if (std::chrono::steady_clock::now() >= deadline) {
      fail(ErrorKind::conflict, "{} was not ready within {} ({}). If it is only slow, raise visual.wait_minutes.{}",
           url_, format_duration(wait), reply.status == 0 ? reply.error : fmt::format("HTTP {}", reply.status),
           output());
    }
    sys::back_off(attempt, std::chrono::milliseconds(50));
  }
}

}  // namespace cs::browser
