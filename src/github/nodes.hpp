// What GraphQL's replies have in common.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "codec/json.hpp"

namespace cs::github {

// Lower case; a bot with "[bot]", which GraphQL leaves off, so that no user can pass for one.
// Empty for a deleted account.
std::string actor_login(const json::View& actor);
std::int64_t database_id(const json::View& node);

// A place in a connection, which starts at its first page.
class Cursor {
 public:
  const std::optional<std::string>& after() const { return after_; }
  // Moves past `page`; false where that was the last. Throws past 5,000 items.
  bool advance(const json::View& page, std::string_view items);

 private:
  std::optional<std::string> after_;
  std::size_t seen_ = 0;
};

}  // namespace cs::github
