#include <set>

#include "codec/config.hpp"
#include "core/text.hpp"

namespace cs {

void read_github_settings(const toml::Table& root, Config& config) {
  auto& github = config.github;
  root.table("hub").read("repos", github.hub_repos);
  std::set<RepoName> seen;
  std::erase_if(github.hub_repos, [&](const RepoName& repo) { return !seen.insert(repo).second; });

  const auto table = root.table("github");
  table.read("accounts", github.accounts);
  for (auto& account : github.accounts) {
    account = text::lower(text::trim(account));
    if (account.starts_with('@')) account.erase(0, 1);
    if (account.empty() || account.find_first_of(" /,") != std::string::npos) {
      table.fail_at("accounts", R"(must list logins, such as ["my-app[bot]", "my-reviewer"])");
    }
  }
}

}  // namespace cs
