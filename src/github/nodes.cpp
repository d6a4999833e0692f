#include "github/nodes.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace cs::github {

std::string actor_login(const json::View& actor) {
  auto login = text::lower(actor["login"].str_or());
  if (actor["__typename"].str_or() == "Bot" && !login.ends_with("[bot]")) login += "[bot]";
  return login;
}

std::int64_t database_id(const json::View& node) {
  const auto id = text::to_integer(node["fullDatabaseId"].text());
  if (!id) node["fullDatabaseId"].fail_expected("a number");
  return *id;
}

bool Cursor::advance(const json::View& page, std::string_view items) {
  constexpr std::size_t most_items = 5000;
  if (!page["pageInfo"]["hasNextPage"].boolean()) return false;
  // A page whose items are all hidden from us counts too, so that every listing ends.
  seen_ += std::max<std::size_t>(page["nodes"].items().size(), 5);
  if (seen_ >= most_items) {
    fail(ErrorKind::conflict, "there are more than {} {}, which is past what countersign reads", most_items, items);
  }
  const auto end = page["pageInfo"]["endCursor"];
  if (after_ == end.text()) end.fail_expected("a new cursor");
  after_ = end.str();
  return true;
}

}  // namespace cs::github
