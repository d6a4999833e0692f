// Distinct types for the names that must never be mixed up.
#pragma once

#include <fmt/format.h>

#include <compare>
#include <string>
#include <string_view>

namespace cs {

template <class Tag>
class Id {
 public:
  Id() = default;
  explicit Id(std::string_view text) : text_(text) {}
  const std::string& str() const { return text_; }
  bool empty() const { return text_.empty(); }
  bool operator==(const Id&) const = default;
  std::strong_ordering operator<=>(const Id& other) const { return text_.compare(other.text_) <=> 0; }

 private:
  std::string text_;
};

using Sha = Id<struct ShaTag>;          // 40 lower-case hex digits
using RepoName = Id<struct RepoTag>;    // owner/name in lower case, as GitHub ignores case
using AgentName = Id<struct AgentTag>;  // lower case

// These check and normalise text from outside, and throw Error(invalid) with the expected form.
Sha parse_sha(std::string_view text);
RepoName parse_repo(std::string_view text);
AgentName parse_agent(std::string_view text);

std::string short_sha(const Sha& sha);
std::string repo_owner(const RepoName& repo);
std::string repo_short_name(const RepoName& repo);

// A pull request or an issue; GitHub numbers both from one sequence.
struct Subject {
  RepoName repo;
  int number = 0;
  bool operator==(const Subject&) const = default;
};

}  // namespace cs

template <class Tag>
struct fmt::formatter<cs::Id<Tag>> : fmt::formatter<std::string_view> {
  auto format(const cs::Id<Tag>& id, format_context& context) const {
    return fmt::formatter<std::string_view>::format(id.str(), context);
  }
};

template <>
struct fmt::formatter<cs::Subject> : fmt::formatter<std::string_view> {
  auto format(const cs::Subject& subject, format_context& context) const {
    return fmt::format_to(context.out(), "{}#{}", subject.repo, subject.number);
  }
};
