#include <nlohmann/json.hpp>

#include "codec/json.hpp"
#include "codec/json_syntax.hpp"
#include "core/text.hpp"

namespace cs::json {

struct Value::Node {
  nlohmann::ordered_json json;

  template <class T>
  static std::unique_ptr<Node> of(T&& value) {
    auto node = std::make_unique<Node>();
    node->json = std::forward<T>(value);
    return node;
  }
  std::string dump(int indent) const {
    return json.dump(indent, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
  }
};

Value::Value() : node_(Node::of(nullptr)) {}
Value::Value(bool value) : node_(Node::of(value)) {}
Value::Value(std::int64_t value) : node_(Node::of(value)) {}
Value::Value(double value) : node_(Node::of(value)) {}
Value::Value(std::string value) : node_(Node::of(std::move(value))) {}
Value::Value(const View& value) : node_(Node::of(nlohmann::ordered_json::parse(value.dump()))) {}
Value::Value(const Value& other) : node_(Node::of(other.node_->json)) {}
Value::Value(Value&& other) noexcept = default;
Value::~Value() = default;

Value& Value::operator=(Value other) noexcept {
  node_ = std::move(other.node_);
  return *this;
}

Value Value::empty_array() {
  Value value;
  value.node_->json = nlohmann::ordered_json::array();
  return value;
}

Value Value::empty_object() {
  Value value;
  value.node_->json = nlohmann::ordered_json::object();
  return value;
}

Value& Value::set(std::string_view key, Value value) {
  if (node_->json.is_null()) node_->json = nlohmann::ordered_json::object();
  auto& members = node_->json.get_ref<nlohmann::ordered_json::object_t&>();
  if (members.size() == members.capacity()) {
    // The keys are const, so the vector would grow by copying every value, prompts included.
    nlohmann::ordered_json::object_t larger;
    larger.reserve(std::max<std::size_t>(8, 2 * members.size()));
    for (auto& member : members) larger.emplace_back(member.first, std::move(member.second));
    members.swap(larger);
  }
  members[std::string(key)] = std::move(value.node_->json);
  return *this;
}

Value& Value::push(Value value) {
  node_->json.push_back(std::move(value.node_->json));
  return *this;
}

std::string Value::dump() const { return node_->dump(-1); }
std::string Value::pretty() const { return node_->dump(2) + "\n"; }

std::optional<std::string> locate_syntax_error(std::string_view text) {
  try {
    // The callback keeps no values, so any size or depth is safe.
    const auto nothing = nlohmann::ordered_json::parse(std::string(text), [](int, auto, auto&) { return false; });
  } catch (const nlohmann::ordered_json::exception& error) {
    const std::string_view message = error.what();
    return text::clip(text::trim(message.substr(message.find(']') + 1)), 300);
  }
  return std::nullopt;
}

Value object(std::initializer_list<Member> members) {
  auto result = Value::empty_object();
  for (const auto& member : members) result.set(member.key, std::move(member.value));
  return result;
}

Value array(std::initializer_list<Value> items) {
  auto result = Value::empty_array();
  for (const auto& item : items) result.push(item);
  return result;
}

}  // namespace cs::json
