#include "github/approvals.hpp"

#include <algorithm>
#include <map>

#include "core/text.hpp"

namespace cs::github {

bool has_writers_approval(Client& client, const Pull& pull) {
  std::map<std::string, bool> approves;
  client.for_each(pull.subject.repo, fmt::format("/pulls/{}/reviews", pull.subject.number),
                  [&](const json::View& review) {
                    const std::string_view state = review["state"].text();
                    if (state == "COMMENTED" || state == "PENDING" || !review["user"].present()) return;
                    approves[text::lower(review["user"]["login"].text())] =
                        state == "APPROVED" && review["commit_id"].str_or() == pull.head.str();
                  });
  return std::ranges::any_of(
      approves, [&](const auto& by) { return by.second && client.can_write(pull.subject.repo, by.first); });
}

}  // namespace cs::github
