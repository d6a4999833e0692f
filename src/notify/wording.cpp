#include "notify/wording.hpp"

#include "core/text.hpp"
#include "sys/secrets.hpp"

namespace cs::notify {

std::string heading_of(const Notice& notice) {
  static constexpr auto marks = std::to_array<std::string_view>({"", "⚠️ ", "❗ ", "🛑 "});
  return fmt::format("{}{}", marks.at(static_cast<std::size_t>(notice.level)),
                     text::clip(text::one_line(sys::redact(notice.title)), 300));
}

std::string details_of(const Notice& notice, std::size_t max_bytes) {
  std::string fields;
  for (const auto& [key, value] : notice.meta) fields += text::one_line(sys::redact(key + ": " + value)) + "\n";
  fields = text::clip(text::trim(fields), max_bytes / 2);
  const std::string body = text::replace_all(text::trim(notice.body), "\r\n", "\n");
  return std::string(text::trim(text::clip(sys::redact(body), max_bytes - fields.size() - 2) + "\n\n" + fields));
}

std::string plain_text(const Notice& notice) {
  std::string result = heading_of(notice);
  for (const std::string& part : {details_of(notice, 1 << 20), notice.url}) {
    if (!part.empty()) result += "\n" + part;
  }
  return result;
}

}  // namespace cs::notify
