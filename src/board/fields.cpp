#include "board/fields.hpp"

#include "core/text.hpp"

namespace cs::board {

bool same_key(std::string_view a, std::string_view b) {
  const auto skip_separators = [](std::string_view& key) {
    while (!key.empty() && (key.front() == '_' || key.front() == '-' || key.front() == ' ')) key.remove_prefix(1);
  };
  // A leading underscore is how people switch a key off in JSON, which has no comments.
  if (a.starts_with('_') != b.starts_with('_')) return false;
  for (;; a.remove_prefix(1), b.remove_prefix(1)) {
    skip_separators(a);
    skip_separators(b);
    if (a.empty() || b.empty()) return a.empty() && b.empty();
    if (!text::iequals(a.substr(0, 1), b.substr(0, 1))) return false;
  }
}

std::string text_of(const json::View& value) {
  if (!value.present()) return "";
  return value.is_number() ? value.dump() : std::string(text::trim(value.text()));
}

Fields::Fields(const json::View& object) : object_(object) {
  if (object.present()) members_ = object.members();
}

json::View Fields::operator[](std::string_view key) const {
  for (const bool exactly : {true, false}) {
    const json::View* found = nullptr;
    for (const auto& [name, value] : members_) {
      if (exactly ? name != key : !same_key(name, key)) continue;
      if (found != nullptr) object_.fail_expected(fmt::format("an object with only one \"{}\"", key));
      found = &value;
    }
    if (found != nullptr) return *found;
  }
  return object_[key];
}

std::string Fields::text(std::string_view key) const { return text_of((*this)[key]); }

std::string Fields::required(std::string_view key) const {
  std::string value = text(key);
  if (value.empty()) (*this)[key].fail_expected("text that is not empty");
  return value;
}

std::vector<std::string> Fields::texts(std::string_view key) const {
  const json::View value = (*this)[key];
  std::vector<std::string> result;
  for (const auto& item : value.is_array() ? value.items() : std::vector{value}) {
    if (std::string one = text_of(item); !one.empty()) result.push_back(std::move(one));
  }
  return result;
}

}  // namespace cs::board
