#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace cs {

enum class ErrorKind {
  transient,  // trying again later may work
  conflict,   // the world is not as the step needs it
  denied,     // a credential lacks the right
  invalid,    // bad usage or configuration: exit code 2, where the others give 3
};

// The one exception type. Its message names the cause and the fix. "Blocked" is a value, not an Error.
class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  ErrorKind kind() const { return kind_; }

 private:
  ErrorKind kind_;
};

template <class... Args>
[[noreturn]] void fail(ErrorKind kind, fmt::format_string<Args...> format, Args&&... args) {
  throw Error(kind, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace cs
