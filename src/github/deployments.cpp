#include "github/deployments.hpp"

#include "core/visual.hpp"

namespace cs::github {

std::optional<std::string> deployment_url(Client& client, const RepoName& repo, const Sha& commit,
                                          const std::vector<std::string>& environments) {
  auto variables = json::object({{"commit", commit}});
  if (!environments.empty()) variables.set("environments", environments);
  const auto reply = client.query(repo, query_text("deployments"), std::move(variables));
  for (const auto& deployment : reply["data"]["repository"]["object"]["deployments"]["nodes"].items_or_none()) {
    const auto status = deployment["latestStatus"];
    const auto url = status["environmentUrl"].str_or();
    if (status["state"].str_or() == "SUCCESS" && visual::is_web_url(url))
      return visual::parse_site_url(url, "A deployment");
  }
  return std::nullopt;
}

}  // namespace cs::github
