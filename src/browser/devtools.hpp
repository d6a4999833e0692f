// A headless Chrome, spoken to over its DevTools pipe. Its own --screenshot flag cannot take a whole
// page, emulate a phone or tell an error page from a page; and a pipe, unlike a port, is ours alone.
#pragma once

#include <chrono>
#include <deque>
#include <optional>
#include <string>

#include "codec/json.hpp"
#include "sys/process.hpp"

namespace cs::browser {

using Deadline = std::chrono::steady_clock::time_point;
inline Deadline deadline_in(Seconds wait) { return std::chrono::steady_clock::now() + wait; }

// `setting` is a name or a path, or empty for the usual names on PATH. Throws with how to get one.
sys::Path find_browser(const std::string& setting);

class DevTools {
 public:
  explicit DevTools(const sys::Path& program);
  ~DevTools();

  // The whole reply: read from ["result"]. Throws for an error, or for no reply in a minute.
  json::Document call(std::string_view method, json::Value params = json::object(), const std::string& session = "");
  // Nothing at the deadline.
  std::optional<json::Document> next_event(Deadline deadline);

 private:
  // A named pipe, held open at both ends so that neither opening nor writing can block or kill us.
  struct Pipe {
    explicit Pipe(const sys::Path& path);
    Pipe(const Pipe&) = delete;
    Pipe& operator=(const Pipe&) = delete;
    ~Pipe();
    int descriptor = -1;
  };

  void send(const json::Value& message);
  std::optional<json::Document> receive(Deadline deadline);

  sys::TempDir folder_;
  Pipe to_browser_;
  Pipe from_browser_;
  sys::Background process_;
  std::string unread_;
  std::deque<json::Document> events_;
  int last_id_ = 0;
};

}  // namespace cs::browser
