// Packs a diff into requests. Every byte of every hunk is in exactly one piece.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "review/file_diff.hpp"

namespace cs::review {

// A hunk, a run of lines from a long one, or the whole of a change that has no lines, such as a rename.
struct Piece {
  const FileDiff* file = nullptr;
  const Enclosure* enclosure = nullptr;  // only for a whole hunk
  LineRange before;
  LineRange after;
  std::string_view text;
};

using Chunk = std::vector<Piece>;  // the pieces of one file are next to each other

// Leaves out carried files. A source file, its header and its test stay together where they fit.
std::vector<Chunk> pack_chunks(const std::vector<FileDiff>& files, std::size_t max_bytes);

// Two chunks of about half the size, or the same one where it is too small to divide.
std::vector<Chunk> halve(const Chunk& chunk);

// The files of which `read` holds every hunk in full.
std::vector<const FileDiff*> covered_files(std::span<const Piece> read);

}  // namespace cs::review
