// A small GraphQL executor: variables, aliases, fragments, @include and @skip, and connections.
// It knows no schema; the contract test checks queries and replies against GitHub's.
#pragma once

#include "standin/github/act.hpp"

namespace standin::gh {

// JSON (a query may select from it), a list, or an object whose fields are worked out on demand.
struct Value {
  using Fields = std::function<Value(Text field, const Json& args)>;

  // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): the constraint rules out a Value
  Value(auto&& plain) requires std::is_constructible_v<Json, decltype(plain)> &&
      (!std::is_same_v<std::decay_t<decltype(plain)>, Value>)
      : json(std::forward<decltype(plain)>(plain)) {}
  Value(Text type_name, Fields resolver) : type(type_name), fields(std::move(resolver)) {}
  static Value list(std::vector<Value> items);
  static Value unknown() { return Json(Json::value_t::discarded); }  // the object has no such field

  Json json;
  std::optional<std::vector<Value>> items;
  std::string type;
  Fields fields;
};

// Pages by first, last and after, which GitHub requires and caps at 100. An edge also shows its node's fields.
Value connection(Text node_type, std::vector<Value> nodes, const Json& args);

// Fields added from outside, by "Type.field". `self.fields("number", {})` tells which object is asked.
using ExtraFields = std::map<std::string, std::function<Value(const Value& self, const Json& args)>>;

Json execute(Text document, const Json& variables, const Value& query, const Value& mutation, const ExtraFields& extra);

}  // namespace standin::gh
