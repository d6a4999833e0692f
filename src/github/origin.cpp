#include "github/origin.hpp"

#include "core/text.hpp"
#include "github/credentials.hpp"
#include "sys/git/remote.hpp"

namespace cs::github {
namespace {

std::string host_of_url(std::string_view url) {
  const auto parts = text::split(url, '/');
  return parts.size() < 3 || !url.starts_with("http") ? "" : text::lower(text::split(parts[2], '@').back());
}

}  // namespace

std::string repo_path_in(const std::string& url) {
  auto path = text::lower(git::over_https(url));
  if (path.ends_with('/')) path.pop_back();
  if (path.ends_with(".git")) path.resize(path.size() - 4);
  return path.substr(path.rfind('/', path.rfind('/') - 1) + 1);
}

std::optional<RepoName> repo_at(const std::string& url) {
  if (host_of_url(git::over_https(url)) != host_of_url(find_urls().server)) return std::nullopt;
  return parse_repo(repo_path_in(url));
}

}  // namespace cs::github
