#include <simdjson.h>

#include <bit>
#include <limits>

#include "codec/json.hpp"
#include "codec/json_syntax.hpp"
#include "core/text.hpp"

namespace cs::json {

using Element = simdjson::dom::element;

struct Parsed {
  simdjson::dom::document document;
  std::string name;
  ErrorKind kind = ErrorKind::transient;

  View view(const Element* element, std::string_view key) const {
    View result;
    result.parsed_ = this;
    result.key_ = key;
    if (element != nullptr) result.element_ = std::bit_cast<decltype(result.element_)>(*element);
    return result;
  }
  static bool missing(const View& view) { return view.element_[0] == 0; }
  static Element element(const View& view) { return std::bit_cast<Element>(view.element_); }

  template <class T>
  static T get(const View& view, std::string_view expected) {
    T value{};
    if (missing(view) || element(view).get(value) != simdjson::SUCCESS) view.fail_expected(expected);
    return value;
  }
};

Document::Document(std::string_view text, std::string name, ErrorKind kind) {
  auto parsed = std::make_shared<Parsed>();
  parsed->name = std::move(name);
  parsed->kind = kind;
  text = text::without_bom(text);
  simdjson::dom::parser parser;
  auto error = parser.allocate(text.size(), max_depth);
  if (text.empty()) error = simdjson::EMPTY;
  if (error == simdjson::SUCCESS)
    error = parser.parse_into_document(parsed->document, text.data(), text.size()).error();
  if (error == simdjson::DEPTH_ERROR) fail(kind, "{} is nested deeper than {} levels.", parsed->name, max_depth);
  if (error != simdjson::SUCCESS) {
    const std::string_view message = simdjson::error_message(error);
    const auto located = kind == ErrorKind::invalid ? locate_syntax_error(text) : std::nullopt;  // a person's file
    fail(kind, "{} is not valid JSON: {}", parsed->name,
         located.value_or(std::string(text::trim(message.substr(message.find(':') + 1)))));
  }
  parsed_ = std::move(parsed);
}

View Document::root() const {
  const auto element = parsed_->document.root();
  return parsed_->view(&element, "");
}

View View::operator[](std::string_view key) const {
  if (parsed_ == nullptr) return {};
  Element member;
  const bool found = is_object() && Parsed::element(*this)[key].get(member) == simdjson::SUCCESS;
  return parsed_->view(found ? &member : nullptr, key);
}

View View::at(std::size_t index) const {
  if (parsed_ == nullptr) return {};
  Element item;
  const bool found = is_array() && Parsed::element(*this).at(index).get(item) == simdjson::SUCCESS;
  return parsed_->view(found ? &item : nullptr, key_);
}

bool View::present() const { return !Parsed::missing(*this) && !Parsed::element(*this).is_null(); }
bool View::is_text() const { return present() && Parsed::element(*this).is_string(); }
bool View::is_number() const { return present() && Parsed::element(*this).is_number(); }
bool View::is_boolean() const { return present() && Parsed::element(*this).is_bool(); }
bool View::is_array() const { return present() && Parsed::element(*this).is_array(); }
bool View::is_object() const { return present() && Parsed::element(*this).is_object(); }

std::string_view View::text() const { return Parsed::get<std::string_view>(*this, "a string"); }
std::int64_t View::integer() const { return Parsed::get<std::int64_t>(*this, "a whole number"); }
double View::number() const { return Parsed::get<double>(*this, "a number"); }
bool View::boolean() const { return Parsed::get<bool>(*this, "true or false"); }

int View::small_integer() const {
  const auto value = integer();
  if (!std::in_range<int>(value)) fail_expected("a whole number below two billion");
  return static_cast<int>(value);
}

Time View::time() const {
  const auto value = parse_time(text());
  if (!value) fail_expected("a time such as 2027-01-31T12:00:00Z");
  return *value;
}

Sha View::sha() const {
  try {
    return parse_sha(text());
  } catch (const Error&) {
    fail_expected("a commit SHA of 40 hex digits");
  }
}

std::vector<View> View::items() const {
  std::vector<View> result;
  for (const auto item : Parsed::get<simdjson::dom::array>(*this, "a list")) {
    result.push_back(parsed_->view(&item, key_));
  }
  return result;
}

std::vector<std::pair<std::string_view, View>> View::members() const {
  std::vector<std::pair<std::string_view, View>> result;
  for (const auto member : Parsed::get<simdjson::dom::object>(*this, "an object")) {
    result.emplace_back(member.key, parsed_->view(&member.value, member.key));
  }
  return result;
}

std::vector<std::string> View::strings_or_none() const {
  std::vector<std::string> result;
  for (const auto& item : items_or_none()) result.push_back(item.str());
  return result;
}

std::string View::dump() const { return present() ? simdjson::minify(Parsed::element(*this)) : "null"; }

std::string View::where() const {
  const std::string name = parsed_ == nullptr ? "JSON" : parsed_->name;
  return key_.empty() ? name : fmt::format("{}: '{}'", name, text::clip(key_, 80));
}

ErrorKind View::error_kind() const { return parsed_ == nullptr ? ErrorKind::transient : parsed_->kind; }

void View::fail_expected(std::string_view expected) const {
  fail(error_kind(), "{} must be {}, but is {}.", where(), expected,
       Parsed::missing(*this) ? "missing" : text::clip(dump(), 60));
}

}  // namespace cs::json
