#include "support/actions/expression.hpp"

#include <cmath>

#include "standin/github/act.hpp"

namespace rig {
namespace {

using standin::gh::lower;

bool truthy(const Json& value) { return !(value.is_null() || value == false || value == 0 || value == ""); }

double as_number(const Json& value) {
  if (!truthy(value)) return 0;
  if (value == true) return 1;
  const Json parsed = value.is_string() ? Json::parse(value.get<std::string>(), nullptr, false) : value;
  return parsed.is_number() ? parsed.get<double>() : NAN;
}

// Strings compare without regard to case, and unlike types as numbers.
bool loosely_equal(const Json& a, const Json& b) {
  return a.is_string() && b.is_string() ? lower(a) == lower(b) : as_number(a) == as_number(b);
}

Json member_of(const Json& value, const Json& key) {
  if (value.is_array() && key.is_number()) return key < value.size() ? value[key.get<std::size_t>()] : Json();
  return value.is_object() ? value.value(as_text(key), Json()) : Json();
}

class ExpressionReader {
 public:
  ExpressionReader(std::string_view text, const Json& contexts) : rest_(text), contexts_(contexts) {}

  Json whole() {
    Json value = either();
    if (!take("") || !rest_.empty())
      throw std::runtime_error("Unexpected text in an expression: " + std::string(rest_));
    return value;
  }

 private:
  bool take(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_not_of(" \n")));
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  std::string name() {
    std::size_t size = 0;
    while (size < rest_.size() && (std::isalnum(rest_[size]) || rest_[size] == '_' || rest_[size] == '-')) ++size;
    if (size == 0) throw std::runtime_error("Expected a name in an expression at: " + std::string(rest_));
    return std::string(std::exchange(rest_, rest_.substr(size)).substr(0, size));
  }

  Json either() {
    Json value = both();
    while (take("||")) {
      Json other = both();
      if (!truthy(value)) value = std::move(other);
    }
    return value;
  }

  Json both() {
    Json value = comparison();
    while (take("&&")) {
      Json other = comparison();
      if (truthy(value)) value = std::move(other);
    }
    return value;
  }

  Json comparison() {
    Json value = operand();
    if (take("==")) return loosely_equal(value, operand());
    if (take("!=")) return !loosely_equal(value, operand());
    return value;
  }

  Json operand() {
    if (take("!")) return !truthy(operand());
    Json value = primary();
    for (bool spread = false;;) {
      if (take(".*")) {
        spread = true;
        continue;
      }
      Json key;
      if (take(".")) {
        key = name();
      } else if (take("[")) {
        key = either();
        take("]");
      } else {
        return value;
      }
      if (!spread) value = member_of(value, key);
      for (std::size_t i = 0; spread && i < value.size(); ++i) value[i] = member_of(value[i], key);
    }
  }

  Json primary() {
    if (take("(")) {
      Json value = either();
      take(")");
      return value;
    }
    if (take("'")) {
      const std::string text(rest_.substr(0, rest_.find('\'')));
      rest_.remove_prefix(text.size() + 1);
      return rest_.starts_with('\'') ? text + "'" + primary().get<std::string>() : text;
    }
    const std::string word = name();
    if (!take("(")) return Json::accept(word) ? Json::parse(word) : context(word);
    std::vector<Json> args;
    for (; !take(")"); take(",")) args.push_back(either());
    return call(lower(word), args);
  }

  // Follows each `.name` in place: a context holds the whole event, which is slow to copy.
  Json context(const std::string& word) {
    static const Json none;
    const Json* value = &contexts_.at(word);
    while (!rest_.starts_with(".*") && take(".")) {
      const auto member = value->find(name());
      value = member == value->end() ? &none : &*member;
    }
    return *value;
  }

  Json call(const std::string& function, const std::vector<Json>& args) const {
    const auto folded = [&](std::size_t index) { return lower(as_text(args.at(index))); };
    if (function == "always" || function == "cancelled") return function == "always";
    if (function == "success" || function == "failure") return contexts_.at("success") == (function == "success");
    if (function == "fromjson") return Json::parse(as_text(args.at(0)));
    if (function == "tojson") return args.at(0).dump(2);
    if (function == "startswith") return folded(0).starts_with(folded(1));
    if (function == "endswith") return folded(0).ends_with(folded(1));
    if (function != "contains") throw std::runtime_error("The simulator has no function " + function);
    if (!args.at(0).is_array()) return contains(folded(0), folded(1));
    return std::any_of(args[0].begin(), args[0].end(),
                       [&](const Json& item) { return loosely_equal(item, args.at(1)); });
  }

  std::string_view rest_;
  const Json& contexts_;
};

}  // namespace

Json evaluate(const std::string& expression, const Json& contexts) {
  return ExpressionReader(expression, contexts).whole();
}

std::string as_text(const Json& value) {
  return value.is_string() ? value.get<std::string>() : value.is_null() ? "" : value.dump();
}

Json interpolate(const Json& value, const Json& contexts) {
  if (value.is_structured()) {
    Json filled = value;
    for (Json& item : filled) item = interpolate(item, contexts);
    return filled;
  }
  const std::string text = as_text(value);
  const std::size_t open = text.find("${{"), close = text.find("}}", open);
  if (open == std::string::npos) return value;
  Json result = evaluate(text.substr(open + 3, close - open - 3), contexts);
  if (open == 0 && close + 2 == text.size()) return result;
  return text.substr(0, open) + as_text(result) + as_text(interpolate(text.substr(close + 2), contexts));
}

bool condition_holds(const Json& condition, const Json& contexts) {
  const std::string text = condition.is_null() ? "true" : as_text(condition);
  const bool asks_status = contains(text, "always()") || contains(text, "cancelled()") || contains(text, "failure()") ||
                           contains(text, "success()");
  return (asks_status || contexts.at("success") == true) &&
         truthy(text.starts_with("${{") ? interpolate(text, contexts) : evaluate(text, contexts));
}

}  // namespace rig
