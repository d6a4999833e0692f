#include "standin/telegram/entities.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>
#include <sstream>
#include <stdexcept>

namespace standin {

std::size_t utf16_length(const std::string& text) {
  std::size_t units = 0;
  for (const unsigned char byte : text) units += byte >= 0xf0 ? 2 : (byte & 0xc0) != 0x80;
  return units;
}

ParsedText parse_telegram_html(const std::string& html) {
  static const std::set<std::string> tags{"b", "strong", "i", "em", "u", "s", "a", "code", "pre", "blockquote"};
  static const std::map<std::string, char> named{{"lt", '<'}, {"gt", '>'}, {"amp", '&'}, {"quot", '"'}};
  const auto refuse = [](const std::string& why) { throw std::invalid_argument("can't parse entities: " + why); };
  ParsedText parsed;
  std::string outside_code;
  std::vector<std::string> open;
  int entities = 0;  // past the hundredth they are ignored
  const auto in_code = [&] { return std::ranges::count(open, "code") + std::ranges::count(open, "pre") > 0; };
  for (std::size_t at = 0; at < html.size(); ++at) {
    char shown = html[at];
    if (shown == '>') refuse("unescaped >");
    if (shown == '<' || shown == '&') {
      const std::size_t end = html.find(shown == '<' ? '>' : ';', at);
      if (end == std::string::npos) refuse("Unclosed start tag or entity");
      const std::string name = html.substr(at + 1, end - at - 1);
      at = end;
      if (shown == '&') {
        if (!name.starts_with('#') && !named.contains(name)) refuse("unsupported entity " + name);
        shown = name.starts_with('#') ? static_cast<char>(std::stoi(name.substr(1))) : named.at(name);
      } else if (name.starts_with('/')) {
        if (open.empty() || open.back() != name.substr(1)) refuse("Unmatched end tag " + name);
        open.pop_back();
        continue;
      } else {
        const std::string tag = name.substr(0, name.find(' '));
        if (!tags.contains(tag)) refuse("Unsupported start tag \"" + tag + "\"");
        if (in_code() || (tag == "code" && !open.empty())) refuse("code cannot hold, or be part of, another entity");
        open.push_back(tag);
        ++entities;
        continue;
      }
    }
    parsed.text += shown;
    outside_code += in_code() && entities <= 100 ? ' ' : shown;
  }
  if (!open.empty()) refuse("Can't find end tag corresponding to start tag " + open.back());
  std::istringstream words(outside_code);
  for (std::string word; words >> word;) {
    const auto slash = word.find('/');
    const bool command =
        slash < word.size() - 1 && (slash == 0 || std::ispunct(static_cast<unsigned char>(word[slash - 1])) != 0);
    if (word.find('@') != std::string::npos || command) {
      parsed.live.push_back(word);
    }
  }
  return parsed;
}

}  // namespace standin
