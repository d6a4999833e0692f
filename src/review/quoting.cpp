#include "review/quoting.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"

namespace cs::review {

void append_visible(std::string& out, std::string_view line) {
  std::size_t copied = 0;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const auto byte = static_cast<unsigned char>(line[i]);
    if (byte >= 0x20 || byte == '\t' || (byte == '\r' && i + 1 == line.size())) continue;
    out.append(line, copied, i - copied).append("\xE2\x90") += static_cast<char>(0x80 + byte);
    copied = i + 1;
  }
  out.append(line, copied);
}

std::string visible(std::string_view line) {
  std::string out;
  append_visible(out, line);
  return out;
}

std::string quoted(std::string_view text, std::size_t max_bytes) {
  const std::string clipped = text::clip(text::trim(text), max_bytes);
  std::string out;
  for (const std::string_view line : text::lines(clipped)) {
    append_visible(out += "> ", line);
    out += '\n';
  }
  return out;
}

std::string numbered(std::span<const std::string_view> lines, std::size_t begin, std::size_t end) {
  std::string out;
  for (std::size_t i = begin; i < std::min(end, lines.size()); ++i) {
    append_visible(out += fmt::format("{}| ", i + 1), text::clip(lines[i], 400));
    out += '\n';
  }
  return out;
}

}  // namespace cs::review
