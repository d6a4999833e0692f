#include "browser/devtools.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>

#include "core/signature.hpp"

namespace cs::browser {
namespace {

constexpr std::size_t devtools_message_limit = 64 << 20;
constexpr int devtools_poll_ms = 200;

sys::Command browser_command(const sys::Path& program, const sys::Path& folder) {
  // The browser expects the pipe on descriptors 3 and 4.
  sys::Command command{
      .arguments = {"sh", "-c", R"(exec "$@" 3<to-browser 4>from-browser)", "sh", program.string(), "--headless",
                    "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
                    "--disable-component-update", "--disable-sync", "--hide-scrollbars", "--remote-debugging-pipe",
                    "--user-data-dir=" + (folder / "profile").string()},
      .folder = folder};
  if (geteuid() == 0) command.arguments.emplace_back("--no-sandbox");  // as root it will not start otherwise
  command.arguments.emplace_back("about:blank");
  return command;
}

}  // namespace

sys::Path find_browser(const std::string& setting) {
  if (!setting.empty()) {
    if (auto program = sys::find_program(setting)) return *program;
    fail(ErrorKind::conflict, "The browser \"{}\" was not found. Install it, or correct visual.browser.", setting);
  }
  for (const auto* name : {"google-chrome", "google-chrome-stable", "chromium", "chromium-browser", "chrome"}) {
    if (auto program = sys::find_program(name)) return *program;
  }
  fail(ErrorKind::conflict, "No Chrome or Chromium is on PATH. Install one, or give its path as visual.browser.");
}

DevTools::Pipe::Pipe(const sys::Path& path) {
  if (mkfifo(path.c_str(), 0600) == 0) descriptor = open(path.c_str(), O_RDWR | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) fail(ErrorKind::transient, "Could not make {}: {}.", path.string(), std::strerror(errno));
}

DevTools::Pipe::~Pipe() { close(descriptor); }

DevTools::DevTools(const sys::Path& program)
    : to_browser_(folder_.path() / "to-browser"),
      from_browser_(folder_.path() / "from-browser"),
      process_(browser_command(program, folder_.path())) {}

// A browser that is killed leaves files in the system's temporary folder.
DevTools::~DevTools() {
  try {
    send(json::object({{"id", ++last_id_}, {"method", "Browser.close"}}));
    for (const auto deadline = deadline_in(Seconds(5)); receive(deadline);) {
    }
  } catch (const Error&) {
    // It has exited.
  }
}

void DevTools::send(const json::Value& message) {
  const auto bytes = message.dump() + '\0';
  if (write(to_browser_.descriptor, bytes.data(), bytes.size()) != static_cast<ssize_t>(bytes.size())) {
    fail(ErrorKind::transient, "The browser has stopped reading its commands.");
  }
}

std::optional<json::Document> DevTools::receive(Deadline deadline) {
  for (std::size_t searched = 0; std::chrono::steady_clock::now() < deadline;) {
    if (const auto end = unread_.find('\0', searched); end != std::string::npos) {
      const auto message = unread_.substr(0, end);
      unread_.erase(0, end + 1);
      return json::Document(message, "the browser's reply");
    }
    searched = unread_.size();
    if (searched > devtools_message_limit) fail(ErrorKind::transient, "The browser's reply is over 64 MiB.");
    pollfd waiting{from_browser_.descriptor, POLLIN, 0};
    if (poll(&waiting, 1, devtools_poll_ms) > 0) {
      std::array<char, 65536> chunk{};
      const auto size = read(from_browser_.descriptor, chunk.data(), chunk.size());
      if (size > 0) unread_.append(chunk.data(), size);
    } else if (const auto code = process_.exit_code()) {
      fail(ErrorKind::transient, "The browser exited with code {}. {}", *code, error_lines(process_.output()));
    }
  }
  return std::nullopt;
}

json::Document DevTools::call(std::string_view method, json::Value params, const std::string& session) {
  auto request = json::object({{"id", ++last_id_}, {"method", method}, {"params", std::move(params)}});
  if (!session.empty()) request.set("sessionId", session);
  send(request);
  const auto deadline = deadline_in(std::chrono::minutes(1));
  while (auto message = receive(deadline)) {
    if ((*message)["method"].present()) {
      events_.push_back(std::move(*message));
    } else if ((*message)["id"].integer_or(0) == last_id_) {
      const auto error = (*message)["error"];
      if (error.present()) fail(ErrorKind::transient, "The browser refused {}: {}.", method, error["message"].str_or());
      return *message;
    }
  }
  fail(ErrorKind::transient, "The page did not answer {} within a minute.", method);
}

std::optional<json::Document> DevTools::next_event(Deadline deadline) {
  if (events_.empty()) return receive(deadline);
  auto event = std::move(events_.front());
  events_.pop_front();
  return event;
}

}  // namespace cs::browser
