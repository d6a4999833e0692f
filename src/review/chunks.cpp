#include "review/chunks.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <string>

#include "core/text.hpp"
#include "review/paths.hpp"

namespace cs::review {
namespace {

constexpr std::size_t smallest_divided_hunk = 1000;

// With an allowance for its headings.
std::size_t piece_bytes(const Piece& piece) { return piece.text.size() + piece.file->change.path().size() + 32; }

std::size_t chunk_bytes(const Chunk& chunk) {
  return std::accumulate(chunk.begin(), chunk.end(), std::size_t{0},
                         [](std::size_t sum, const Piece& piece) { return sum + piece_bytes(piece); });
}

// Cuts only between lines, so a piece holds at least one, however long.
void append_divided(Chunk& out, const Piece& whole, std::size_t max_bytes) {
  if (whole.text.size() <= max_bytes) return out.push_back(whole);
  Piece piece{whole.file, nullptr, {whole.before.first}, {whole.after.first}};
  std::size_t start = 0;
  for (std::size_t at = 0; at < whole.text.size();) {
    const char kind = whole.text[at];
    const std::size_t next = whole.text.find('\n', at) + 1;
    if (at > start && next - start > max_bytes && kind != '\\') {
      out.push_back(piece);
      piece = {whole.file, nullptr, {piece.before.end()}, {piece.after.end()}};
      start = at;
    }
    piece.before.count += kind == ' ' || kind == '-' ? 1 : 0;
    piece.after.count += kind == ' ' || kind == '+' ? 1 : 0;
    piece.text = whole.text.substr(start, next - start);
    at = next;
  }
  out.push_back(piece);
}

// "cart" for cart.ts, cart.test.ts, cart_test.go, test_cart.py and CartTest.java.
std::string subject_of(std::string_view path) {
  const std::string name = text::lower(file_name(path));
  std::string_view stem = std::string_view(name).substr(0, name.find('.', 1));
  if (stem.starts_with("test_")) stem.remove_prefix(5);
  for (const std::string_view suffix : {"_test", "_spec", "tests", "test"}) {
    if (stem.size() > suffix.size() && stem.ends_with(suffix)) stem.remove_suffix(suffix.size());
  }
  // Names that every folder has say nothing about kinship.
  const bool is_common = stem == "index" || stem == "mod" || stem == "main" || stem == "__init__" || stem == "readme";
  return std::string(is_common ? path : stem);
}

}  // namespace

std::vector<Chunk> pack_chunks(const std::vector<FileDiff>& files, std::size_t max_bytes) {
  std::vector<Chunk> groups;
  std::map<std::string, std::size_t> group_of;
  for (const FileDiff& file : files) {
    if (file.carried) continue;
    const auto [entry, is_new] = group_of.emplace(subject_of(file.change.path()), groups.size());
    Chunk& group = is_new ? groups.emplace_back() : groups[entry->second];
    if (file.hunks.empty()) group.push_back({&file});
    for (std::size_t i = 0; i < file.hunks.size(); ++i) {
      const Hunk& hunk = file.hunks[i];
      append_divided(group, {&file, &file.enclosures[i], hunk.before, hunk.after, hunk.text}, max_bytes);
    }
  }

  std::vector<Chunk> chunks;
  std::size_t used = 0;
  const auto make_room = [&](std::size_t bytes) {
    if (!chunks.empty() && (used == 0 || used + bytes <= max_bytes)) return;
    chunks.emplace_back();
    used = 0;
  };
  for (const Chunk& group : groups) {
    make_room(chunk_bytes(group));
    for (const Piece& piece : group) {
      make_room(piece_bytes(piece));
      chunks.back().push_back(piece);
      used += piece_bytes(piece);
    }
  }
  return chunks;
}

std::vector<Chunk> halve(const Chunk& chunk) {
  const std::size_t half = chunk_bytes(chunk) / 2;
  Chunk pieces;
  for (const Piece& piece : chunk) append_divided(pieces, piece, std::max(half, smallest_divided_hunk));
  if (pieces.size() < 2) return {chunk};
  auto middle = pieces.begin() + 1;
  for (std::size_t used = piece_bytes(pieces[0]); middle + 1 != pieces.end(); used += piece_bytes(*middle++)) {
    if (used + piece_bytes(*middle) / 2 > half) break;
  }
  return {Chunk(pieces.begin(), middle), Chunk(middle, pieces.end())};
}

std::vector<const FileDiff*> covered_files(std::span<const Piece> read) {
  std::map<const FileDiff*, std::size_t> bytes_read;
  for (const Piece& piece : read) bytes_read[piece.file] += piece.text.size();
  std::vector<const FileDiff*> covered;
  for (const auto& [file, bytes] : bytes_read) {
    std::size_t total = 0;
    for (const Hunk& hunk : file->hunks) total += hunk.text.size();
    if (bytes == total) covered.push_back(file);
  }
  return covered;
}

}  // namespace cs::review
