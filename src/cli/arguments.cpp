#include <limits>

#include "cli/command.hpp"
#include "core/text.hpp"
#include "sys/console.hpp"

namespace cs::cli {

std::optional<std::string> Arguments::text(const std::string& name) const {
  const auto found = options.find(name);
  return found == options.end() ? std::nullopt : std::optional(found->second.back());
}

std::string Arguments::required(const std::string& name) const {
  const auto given = text(name);
  if (!given || text::trim(*given).empty())
    fail(ErrorKind::invalid, "--{} is required. Add --help for an example.", name);
  return *given;
}

std::vector<std::string> Arguments::all(const std::string& name) const {
  return has(name) ? options.at(name) : std::vector<std::string>();
}

std::optional<int> Arguments::positive(const std::string& name) const {
  const auto given = text(name);
  if (!given) return std::nullopt;
  const auto digits = text::trim(*given);
  const auto value = text::to_integer(digits.substr(digits.starts_with('#') ? 1 : 0));
  if (!value || *value < 1 || *value > std::numeric_limits<int>::max()) {
    fail(ErrorKind::invalid, "--{} is '{}', but must be a whole number, 1 or more.", name, text::clip(*given, 80));
  }
  return static_cast<int>(*value);
}

std::optional<double> Arguments::dollars(const std::string& name) const {
  const auto given = text(name);
  if (!given) return std::nullopt;
  const auto amount = text::trim(*given);
  const auto value = text::to_number(amount.substr(amount.starts_with('$') ? 1 : 0));
  if (!value || *value < 0) {
    fail(ErrorKind::invalid, "--{} is '{}', but must be dollars, as in 2.50.", name, text::clip(*given, 80));
  }
  return value;
}

std::optional<RepoName> Arguments::repo() const {
  const auto given = text("repo");
  return given ? std::optional(parse_repo(*given)) : std::nullopt;
}

std::optional<RepoName> Arguments::product() const {
  const auto given = text("product");
  return given ? std::optional(parse_repo(*given)) : std::nullopt;
}

void Arguments::print(std::string_view as_text, const json::Value& as_json) const {
  if (json()) return sys::print_json(as_json.pretty());
  sys::print(as_text);
}

}  // namespace cs::cli
