#include "github/pull_details.hpp"

#include "codec/comment_commands.hpp"
#include "github/nodes.hpp"

namespace cs::github {

std::vector<Remark> open_remarks(Client& client, const Subject& pull) {
  std::vector<Remark> remarks;
  for (Cursor cursor;;) {
    const auto reply = client.query(pull.repo, query_text("remarks"),
                                    json::object({{"number", pull.number}, {"after", cursor.after()}}));
    const auto page = reply["data"]["repository"]["pullRequest"]["reviewThreads"];
    for (const auto& thread : page["nodes"].items()) {
      if (thread["isResolved"].boolean()) continue;
      for (const auto& comment : thread["comments"]["nodes"].items()) {
        const auto by = actor_login(comment["author"]);
        // With a person's token, only the marker tells our comments from theirs.
        if (is_our_post(comment["body"].text()) || !client.can_write(pull.repo, by)) continue;
        remarks.push_back(
            {by, comment["body"].str(), thread["path"].str(), static_cast<int>(thread["line"].integer_or(0))});
      }
    }
    if (!cursor.advance(page, "review threads")) return remarks;
  }
}

ChangeSize change_size(Client& client, const Subject& pull) {
  const auto reply = client.query(pull.repo, query_text("pull_size"), json::object({{"number", pull.number}}));
  const auto node = reply["data"]["repository"]["pullRequest"];
  return {node["changedFiles"].small_integer(), node["additions"].small_integer(), node["deletions"].small_integer()};
}

}  // namespace cs::github
