#include "github/repository.hpp"

#include "core/config.hpp"

namespace cs::github {

RepoInfo read_repo_info(const RepoName& repo, const json::View& repository) {
  const auto branch = repository["defaultBranchRef"];
  if (!branch.present()) fail(ErrorKind::conflict, "{} has no commits yet. Push its default branch first.", repo);
  RepoInfo info{branch["name"].str(), branch["target"]["oid"].sha()};
  if (const auto config = repository["config"]; config.present()) {
    if (!config["text"].present() || config["isTruncated"].boolean()) {
      fail(ErrorKind::invalid, "{} in {} is not a text file of ordinary size. Save it as UTF-8.", config_path, repo);
    }
    info.config = config["text"].str();
  }
  for (const char* file : {"agents", "claude", "attributes"}) {
    info.policy_blobs.push_back(repository[file].present() ? repository[file]["oid"].sha() : Sha());
  }
  return info;
}

RepoInfo repo_info(Client& client, const RepoName& repo) {
  const auto reply = client.query(repo, query_text("repository"));
  return read_repo_info(repo, reply["data"]["repository"]);
}

Sha merge_base(Client& client, const RepoName& repo, const Sha& base, const Sha& head) {
  // Only the first page lists files, with their patches.
  const auto reply = client.get(repo, fmt::format("/compare/{}...{}?per_page=1&page=2", base, head));
  return reply["merge_base_commit"]["sha"].sha();
}

void dispatch(Client& client, const RepoName& repo, std::string_view type, json::Value payload) {
  // Repeatable because events are hints: a second one finds the work done or leased.
  client.write(repo, {.method = "POST",
                      .path = "/dispatches",
                      .body = json::object({{"event_type", type}, {"client_payload", std::move(payload)}}),
                      .repeatable = true});
}

}  // namespace cs::github
