#include <cctype>
#include <set>

#include "core/embedded.hpp"
#include "github/client.hpp"

namespace cs::github {
namespace {

std::string_view query_file(std::string_view name) { return embedded(fmt::format("github/queries/{}.graphql", name)); }

// The fragment PullFields is in pull_fields.graphql.
std::string fragment_file_name(std::string_view spread) {
  std::string name;
  for (const unsigned char c : spread) {
    if (std::isalpha(c) == 0) break;
    if (std::isupper(c) != 0 && !name.empty()) name += '_';
    name += static_cast<char>(std::tolower(c));
  }
  return name;
}

}  // namespace

std::string query_text(std::string_view name) { return with_fragments(std::string(query_file(name))); }

std::string with_fragments(std::string text) {
  std::set<std::string> added;
  for (auto at = text.find("..."); at != std::string::npos; at = text.find("...", at + 3)) {
    const auto name = fragment_file_name(std::string_view(text).substr(at + 3));
    if (!name.empty() && added.insert(name).second) text += query_file(name);
  }
  return text;
}

}  // namespace cs::github
