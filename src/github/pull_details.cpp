#include "github/pull_details.hpp"

#include "github/pull_parts.hpp"

namespace cs::github {

std::vector<Remark> open_remarks(Client& client, const Subject& pull) {
  std::vector<Remark> remarks;
  std::optional<std::string> cursor;
  do {
    const auto reply =
        client.query(pull.repo, query_text("remarks"), json::object({{"number", pull.number}, {"after", cursor}}));
    const auto page = reply["data"]["repository"]["pullRequest"]["reviewThreads"];
    for (const auto& thread : page["nodes"].items()) {
      if (thread["isResolved"].boolean()) continue;
      for (const auto& comment : thread["comments"]["nodes"].items()) {
        const auto by = actor_login(comment["author"]);
        // With a person's token, only the marker tells our comments from theirs.
        if (comment["body"].text().starts_with("<!-- countersign") || !client.can_write(pull.repo, by)) continue;
        remarks.push_back(
            {by, comment["body"].str(), thread["path"].str(), static_cast<int>(thread["line"].integer_or(0))});
      }
    }
    cursor =
        page["pageInfo"]["hasNextPage"].boolean() ? std::optional(page["pageInfo"]["endCursor"].str()) : std::nullopt;
  } while (cursor);
  return remarks;
}

ChangeSize change_size(Client& client, const Subject& pull) {
  const auto reply = client.query(pull.repo, query_text("pull_size"), json::object({{"number", pull.number}}));
  const auto node = reply["data"]["repository"]["pullRequest"];
  return {node["changedFiles"].small_integer(), node["additions"].small_integer(), node["deletions"].small_integer()};
}

}  // namespace cs::github
