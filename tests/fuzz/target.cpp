#include "fuzz/target.hpp"

#include <string_view>

#include "core/error.hpp"

namespace fuzz {
namespace {

using namespace std::string_view_literals;

// Each is a list with ¦ between its entries.
constexpr auto odd_values =
    R"(null¦true¦0¦-1¦0.5¦1e308¦-1e308¦2147483647¦99999999999¦9223372036854775807¦18446744073709551615¦""¦[]¦{}¦[{}]¦)"
    R"([[7]]¦"\u0000"¦"9999-12-31T23:59:59Z"¦"0000-01-01T00:00:00Z"¦"unexpected status 4")"sv;
constexpr auto odd_pieces =
    "\n¦\n¦\r\n¦\n\n¦ ¦    ¦`¦```¦~~~¦> "
    "¦<!--¦-->¦--!>¦<pre>¦</pre>¦\"¦\\¦,¦:¦#¦@¦/¦/¦.¦..¦../¦(¦)¦|¦+¦=¦\0¦\xff¦é¦🙂¦"
    "\u00a0¦\x1b[31m¦/hold¦/rework ¦/dismiss a1 ¦REWORK¦changes requested¦12¦-3¦99999999999999999999¦acme/¦api¦.git¦"
    ".github/¦workflows¦docs¦hosts¦up¦here¦func ¦https:¦git@¦<!-- countersign:relay:k -->\n"sv;

std::string any_of(std::string_view list, std::mt19937& random) {
  std::vector<std::string_view> entries;
  constexpr auto between = "¦"sv;
  for (std::size_t end = 0; (end = list.find(between)) != std::string_view::npos;
       list.remove_prefix(end + between.size()))
    entries.push_back(list.substr(0, end));
  entries.push_back(list);
  return std::string(entries[random() % entries.size()]);
}

}  // namespace

bool Target::accepts(const std::string& input) const {
  try {
    return read(input);
  } catch (const cs::Error&) {
    return false;
  }
}

std::vector<Target> all_targets() {
  std::vector<Target> all;
  for (const auto& group : {targets_for_people(), targets_for_agents(), targets_for_files()})
    all.insert(all.end(), group.begin(), group.end());
  return all;
}

std::string mutated(std::string text, std::mt19937& random) {
  for (auto edits = 1 + random() % 3; edits > 0; --edits) {
    const std::size_t at = random() % (text.size() + 1);
    const std::size_t colon = text.find("\":", at);
    const auto choice = random() % 16;
    if (choice == 0) {
      text.resize(at);
    } else if (choice == 1) {
      text.erase(at, random() % 20);
    } else if (choice == 2) {
      text.insert(at, random() % 200, '[');
    } else if (choice > 6 && colon != std::string::npos) {
      text.replace(colon + 2, text.find_first_of(",}", colon) - colon - 2, any_of(odd_values, random));
    } else {
      const std::string piece = any_of(odd_pieces, random);
      text.replace(at, random() % 4, piece);
    }
  }
  return text;
}

}  // namespace fuzz
