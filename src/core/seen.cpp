#include "core/seen.hpp"

#include <algorithm>

#include "core/hash.hpp"

namespace cs {
namespace {

constexpr std::size_t seen_row_size = 50 * short_hash_size;
constexpr std::size_t seen_full_rows = 100;

bool row_holds(std::string_view hashes, std::string_view hash) {
  for (auto at = hashes.find(hash); at != std::string_view::npos; at = hashes.find(hash, at + 1)) {
    if (at % short_hash_size == 0) return true;
  }
  return false;
}

}  // namespace

bool was_seen(const SeenFacts& seen, std::string_view id, std::optional<Time> at) {
  if (at && seen.horizon && *at <= *seen.horizon) return true;
  const auto hash = short_hash(id);
  return std::ranges::any_of(seen.rows, [&](const auto& row) { return row_holds(row.hashes, hash); });
}

bool note_fact(SeenFacts& seen, std::string_view id, std::optional<Time> at, Time now) {
  if (was_seen(seen, id, at)) return false;
  if (seen.rows.empty() || seen.rows.back().hashes.size() >= seen_row_size) seen.rows.emplace_back();
  auto& row = seen.rows.back();
  row.hashes += short_hash(id);
  row.newest = std::max(row.newest, std::min(at.value_or(now), now));
  if (seen.rows.size() > seen_full_rows + 1) {
    seen.horizon = std::max(seen.horizon.value_or(Time{}), seen.rows.front().newest);
    seen.rows.erase(seen.rows.begin());
  }
  return true;
}

}  // namespace cs
