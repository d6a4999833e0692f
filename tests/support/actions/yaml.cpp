#include "support/actions/yaml.hpp"

#include <sstream>

namespace rig {
namespace {

std::string stripped(std::string_view text) {
  const auto first = text.find_first_not_of(' ');
  return first == text.npos ? "" : std::string(text.substr(first, text.find_last_not_of(' ') - first + 1));
}

// Reads one value from the front of `rest`. A plain scalar ends at any of `stops`, or at a comment.
Json flow_value(std::string_view& rest, std::string_view stops) {
  const auto skip = [&](std::string_view over) {
    rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of(over)));
  };
  skip(" ");
  const char first = rest.empty() ? '\0' : rest.front();
  if (first == '[' || first == '{') {
    Json items = first == '[' ? Json::array() : Json::object();
    for (rest.remove_prefix(1); skip(" ,"), rest.at(0) != ']' && rest.front() != '}';) {
      if (first == '[') {
        items.push_back(flow_value(rest, ",]"));
        continue;
      }
      const std::string key = flow_value(rest, ":");
      skip(":");
      items[key] = flow_value(rest, ",}");
    }
    rest.remove_prefix(1);
    return items;
  }
  const bool quoted = first == '"' || first == '\'';
  const std::size_t end =
      quoted ? rest.find(first, 1) + 1 : std::min({rest.find_first_of(stops), rest.find(" #"), rest.size()});
  const std::string text = first == '#' ? "" : stripped(rest.substr(0, end));
  rest.remove_prefix(end);
  if (first == '\'') return text.substr(1, text.size() - 2);
  return text.empty() ? Json() : Json::accept(text) ? Json::parse(text) : Json(text);
}

struct YamlLines {
  std::vector<std::string> lines;
  std::size_t at = 0;

  // Of the next line with content; -1 at the end.
  int indent() {
    while (at < lines.size() && (stripped(lines[at]).empty() || stripped(lines[at]).starts_with('#'))) ++at;
    return at < lines.size() ? static_cast<int>(lines[at].find_first_not_of(' ')) : -1;
  }

  std::string block_scalar(int parent, bool folded) {
    std::string text;
    const std::size_t margin = lines.at(at).find_first_not_of(' ');
    for (; at < lines.size() && lines[at].find_first_not_of(' ') > static_cast<std::size_t>(parent); ++at) {
      text += lines[at].substr(std::min(margin, lines[at].size())) + (folded ? " " : "\n");
    }
    return folded ? stripped(text) : text;
  }

  Json node() {
    const int depth = indent();
    Json result;
    while (depth >= 0 && indent() == depth) {
      std::string_view rest = std::string_view(lines[at]).substr(depth);
      if (rest.starts_with("- ")) {
        lines[at][depth] = ' ';
        result.push_back(node());
        continue;
      }
      ++at;
      const std::size_t colon = rest.ends_with(':') ? std::min(rest.size() - 1, rest.find(": ")) : rest.find(": ");
      if (colon == rest.npos || rest.starts_with('{') || rest.starts_with('"')) return flow_value(rest, "");
      Json& value = result[std::string(rest.substr(0, colon))];
      rest.remove_prefix(colon + 1);
      value = flow_value(rest, "");
      if (value == "|" || value == "|-" || value == ">" || value == ">-") {
        value = block_scalar(depth, value.get<std::string>().front() == '>');
      } else if (value.is_null() && indent() > depth) {
        value = node();
      }
    }
    return result;
  }
};

}  // namespace

Json parse_yaml(const std::string& text) {
  YamlLines reader;
  std::istringstream in(text);
  for (std::string line; std::getline(in, line);) reader.lines.push_back(line);
  Json document = reader.node();
  if (reader.indent() >= 0) throw std::runtime_error("The simulator cannot read this YAML: " + reader.lines[reader.at]);
  return document;
}

}  // namespace rig
