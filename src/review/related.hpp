// Code outside the diff that bears on it: where changed names are defined and used, and where
// the functions that new lines call are defined.
#pragma once

#include <bitset>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "review/chunks.hpp"

namespace cs::review {

class RelatedCode {
 public:
  // Keeps references into `files`.
  explicit RelatedCode(const std::vector<FileDiff>& files);

  // Of `paths`, those that could hold related code, nearest to the change first; as indices.
  std::vector<std::size_t> worth_scanning(const std::vector<std::string_view>& paths) const;
  bool wants_anything() const { return !names_.empty(); }
  void scan(const std::string& path, std::string_view content);

  // Excerpts for this chunk, the most useful first, in at most `max_bytes`.
  std::string render(const Chunk& chunk, std::size_t max_bytes) const;

 private:
  struct Excerpt {
    std::string path;
    int line = 0;
    std::string text;
  };
  struct Sightings {
    bool changed = false;
    int times_defined = 0;
    std::vector<Excerpt> definitions;
    std::vector<Excerpt> uses;
  };

  const std::vector<FileDiff>& files_;
  std::unordered_map<std::string_view, Sightings> names_;
  std::bitset<1 << 16> shapes_;  // of those names; it spares most words of a scan the look-up
};

}  // namespace cs::review
