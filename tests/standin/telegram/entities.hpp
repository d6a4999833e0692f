// Telegram's HTML parse mode, as strict as the real one.
#pragma once

#include <string>
#include <vector>

namespace standin {

struct ParsedText {
  std::string text;               // as shown
  std::vector<std::string> live;  // the words outside code that Telegram makes a mention, command or link of
};

// Throws std::invalid_argument with Telegram's description.
ParsedText parse_telegram_html(const std::string& html);

std::size_t utf16_length(const std::string& text);

}  // namespace standin
