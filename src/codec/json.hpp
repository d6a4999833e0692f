// JSON in (simdjson) and out (nlohmann), behind one light header so that few files compile either.
#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "core/ids.hpp"
#include "core/names.hpp"
#include "core/time.hpp"

namespace cs::json {

inline constexpr std::size_t max_depth = 64;

struct Parsed;

// A place in a Document, which must outlive it. Indexing never throws: a missing member gives an
// absent View. Reading a value of the wrong type, or an absent one, throws the Document's kind of Error.
class View {
 public:
  View operator[](std::string_view key) const;
  View at(std::size_t index) const;

  bool present() const;  // neither missing nor null
  bool is_text() const;
  bool is_number() const;
  bool is_boolean() const;
  bool is_array() const;
  bool is_object() const;

  std::string_view text() const;
  std::string str() const { return std::string(text()); }
  std::int64_t integer() const;
  int small_integer() const;
  double number() const;
  bool boolean() const;
  Time time() const;
  Sha sha() const;
  template <Named E>
  E as() const {
    return parse_name<E>(text(), where(), error_kind());
  }
  std::vector<View> items() const;
  std::vector<std::pair<std::string_view, View>> members() const;

  // These allow an absent value, but still refuse one of the wrong type.
  std::string str_or(std::string_view fallback = "") const { return std::string(present() ? text() : fallback); }
  std::int64_t integer_or(std::int64_t fallback) const { return present() ? integer() : fallback; }
  double number_or(double fallback) const { return present() ? number() : fallback; }
  bool boolean_or(bool fallback) const { return present() ? boolean() : fallback; }
  std::optional<Time> time_or_none() const { return present() ? std::optional(time()) : std::nullopt; }
  std::vector<View> items_or_none() const { return present() ? items() : std::vector<View>(); }
  std::vector<std::string> strings_or_none() const;

  std::string dump() const;
  [[noreturn]] void fail_expected(std::string_view expected) const;

 private:
  friend class Document;
  friend struct Parsed;
  std::string where() const;
  ErrorKind error_kind() const;

  const Parsed* parsed_ = nullptr;
  std::array<std::uintptr_t, 2> element_{};  // a simdjson element; zero where missing
  std::string key_;
};

class Document {
 public:
  // `name` starts each error message, as in "GitHub's reply" or a path. A BOM is ignored.
  Document(std::string_view text, std::string name, ErrorKind kind = ErrorKind::transient);
  View root() const;
  View operator[](std::string_view key) const { return root()[key]; }

 private:
  std::shared_ptr<const Parsed> parsed_;
};

// A value to write. Objects keep the order of insertion; bytes that are not UTF-8 become U+FFFD.
class Value {
 public:
  Value();  // null
  Value(bool value);
  Value(std::int64_t value);
  Value(double value);
  Value(std::string value);
  Value(std::string_view value) : Value(std::string(value)) {}
  Value(const char* value) : Value(std::string(value)) {}
  Value(Time value) : Value(format_time(value)) {}
  Value(const View& value);
  template <std::integral I>
  Value(I value) : Value(static_cast<std::int64_t>(value)) {}
  template <Named E>
  Value(E value) : Value(name_of(value)) {}
  template <class Tag>
  Value(const Id<Tag>& value) : Value(value.str()) {}
  template <class T>
  Value(const std::optional<T>& value) : Value(value ? Value(*value) : Value()) {}
  template <class T>
  Value(const std::vector<T>& values) : Value(empty_array()) {
    for (const auto& value : values) push(value);
  }
  Value(const Value& other);
  Value(Value&& other) noexcept;
  Value& operator=(Value other) noexcept;
  ~Value();

  static Value empty_array();
  static Value empty_object();

  Value& set(std::string_view key, Value value);
  Value& push(Value value);
  std::string dump() const;
  std::string pretty() const;  // indented by two, with a final newline

 private:
  struct Node;
  std::unique_ptr<Node> node_;
};

// The values are mutable so that they can be moved out of an initializer list.
struct Member {
  std::string_view key;
  mutable Value value;
};
Value object(std::initializer_list<Member> members = {});
Value array(std::initializer_list<Value> items = {});

template <class Range, class Convert>
Value array_of(const Range& range, Convert convert) {
  Value result = array();
  for (const auto& item : range) result.push(convert(item));
  return result;
}

}  // namespace cs::json
