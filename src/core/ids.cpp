#include "core/ids.hpp"

#include "core/error.hpp"
#include "core/text.hpp"

namespace cs {
namespace {

bool made_of(std::string_view text, std::string_view allowed) {
  return !text.empty() && text.find_first_not_of(allowed) == std::string_view::npos;
}

bool is_repo_part(std::string_view part) {
  return made_of(part, "abcdefghijklmnopqrstuvwxyz0123456789-_.") && part != "." && part != "..";
}

}  // namespace

Sha parse_sha(std::string_view text) {
  const auto sha = text::lower(text::trim(text));
  if (sha.size() != 40 || !made_of(sha, "0123456789abcdef")) {
    fail(ErrorKind::invalid, "'{}' is not a commit SHA: give all 40 hex digits.", text::clip(text, 80));
  }
  return Sha(sha);
}

RepoName parse_repo(std::string_view text) {
  const auto name = text::lower(text::trim(text));
  const auto parts = text::split(name, '/');
  if (parts.size() != 2 || !is_repo_part(parts[0]) || !is_repo_part(parts[1])) {
    fail(ErrorKind::invalid, "'{}' is not a repository: write it as OWNER/NAME.", text::clip(text, 200));
  }
  return RepoName(name);
}

AgentName parse_agent(std::string_view text) {
  const auto name = text::lower(text::trim(text));
  if (name.size() > 32 || !made_of(name, "abcdefghijklmnopqrstuvwxyz0123456789-_")) {
    fail(ErrorKind::invalid, "'{}' is not an agent name: use up to 32 letters, digits, '-' and '_'.",
         text::clip(text, 80));
  }
  return AgentName(name);
}

std::string short_sha(const Sha& sha) { return sha.str().substr(0, 7); }
std::string repo_owner(const RepoName& repo) { return repo.str().substr(0, repo.str().find('/')); }
std::string repo_short_name(const RepoName& repo) { return repo.str().substr(repo.str().find('/') + 1); }

}  // namespace cs
