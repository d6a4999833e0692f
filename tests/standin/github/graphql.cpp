#include "standin/github/graphql.hpp"

#include <fmt/format.h>

#include <iostream>

namespace standin::gh {
namespace {

// An error that voids the whole query, not one field.
struct BadQuery : std::runtime_error {
  using runtime_error::runtime_error;
};

struct Selection {
  std::string key, name;  // a field
  std::string fragment;   // or a spread
  std::string on;         // or an inline fragment
  Json args = Json::object();
  std::vector<Selection> children;
};

// Variables are filled in while parsing. Operations are read first, since they declare the defaults.
class QueryParser {
 public:
  QueryParser(Text text, const Json& variables)
      : text_(text), variables_(variables.is_object() ? variables : Json::object()) {
    for (const bool fragments_too : {false, true}) {
      for (at_ = 0; peek();) definition(fragments_too);
    }
  }

  std::string kind;
  Selection operation;
  std::map<std::string, Selection> fragments;

 private:
  char peek() {
    while (at_ < text_.size() && (std::isspace(text_[at_]) || text_[at_] == ',' || text_[at_] == '#')) {
      at_ = text_[at_] == '#' ? std::min(text_.find('\n', at_), text_.size()) : at_ + 1;
    }
    return at_ < text_.size() ? text_[at_] : '\0';
  }
  bool take(char c) { return peek() == c && ++at_; }
  void expect(char c) {
    if (!take(c)) throw BadQuery(fmt::format("Expected '{}' at offset {}", c, at_));
  }
  std::string word() {
    peek();
    const std::size_t start = at_;
    while (at_ < text_.size() && (std::isalnum(text_[at_]) || text_[at_] == '_' || text_[at_] == '-')) ++at_;
    if (at_ == start) throw BadQuery(fmt::format("Expected a name at offset {}", at_));
    return text_.substr(start, at_ - start);
  }

  void definition(bool fragments_too) {
    const std::string keyword = peek() == '{' ? "query" : word();
    if (keyword == "fragment") {
      Selection& fragment = fragments[word()];
      word();
      fragment.on = word();
      fragment.children = selections();
      if (!fragments_too) fragment.children.clear();
      return;
    }
    kind = keyword;
    if (std::isalpha(peek())) word();
    for (const bool any = take('('); any && !take(')');) declaration();
    operation.children = selections();
  }

  void declaration() {
    expect('$');
    const std::string name = word();
    expect(':');
    while (take('[')) continue;
    word();
    bool required = false;
    while (peek() == '!' || peek() == ']') required = text_[at_++] == '!';
    if (take('=')) variables_.emplace(name, value());
    if (required && variables_[name].is_null())
      throw BadQuery(fmt::format("Variable ${} was provided invalid value", name));
  }

  Json pairs(char close) {
    Json object = Json::object();
    while (!take(close)) {
      const std::string name = word();
      expect(':');
      if (Json given = value(); !given.is_null()) object[name] = std::move(given);
    }
    return object;
  }

  Json value() {
    if (take('$')) return variables_.value(word(), Json());
    if (take('{')) return pairs('}');
    if (take('[')) {
      Json list = Json::array();
      while (!take(']')) list.push_back(value());
      return list;
    }
    if (const std::size_t start = at_; take('"')) {
      while (text_.at(at_) != '"') at_ += text_[at_] == '\\' ? 2 : 1;
      return Json::parse(text_.substr(start, ++at_ - start));
    }
    const std::string name = word();
    return Json::accept(name) ? Json::parse(name) : Json(name);
  }

  std::vector<Selection> selections() {
    std::vector<Selection> found;
    for (expect('{'); !take('}');) {
      Selection next;
      if (take('.')) {
        at_ += 2;
        if (std::isalpha(peek())) next.fragment = word();
        if (next.fragment == "on") next = {.on = word()};
      } else {
        next.key = word();
        next.name = take(':') ? word() : next.key;
        if (take('(')) next.args = pairs(')');
      }
      bool included = true;
      while (take('@')) {
        const bool skip = word() == "skip";
        expect('(');
        included = pairs(')').value("if", false) != skip && included;
      }
      if (peek() == '{') next.children = selections();
      if (included) found.push_back(std::move(next));
    }
    return found;
  }

  std::string text_;
  Json variables_;
  std::size_t at_ = 0;
};

struct Executor {
  const QueryParser& query;
  const ExtraFields& extra;
  Json errors = Json::array();
  std::vector<Json> path;

  Value field_of(const Value& object, Text type, const Selection& field) const {
    if (field.name == "__typename") return type;
    if (const auto added = extra.find(type + "." + field.name); added != extra.end())
      return added->second(object, field.args);
    Value found = object.fields
                      ? object.fields(field.name, field.args)
                      : (object.json.contains(field.name) ? Value(object.json[field.name]) : Value::unknown());
    if (!found.json.is_discarded()) return found;
    const std::string message = fmt::format("The stand-in has no field '{}' on type '{}'", field.name, type);
    std::cerr << message << '\n';
    throw BadQuery(message);
  }

  void select(const Value& object, const Selection& from, Json& out) {
    static const std::set<std::string> interfaces{
        "Actor", "Node", "Comment", "GitObject", "Labelable", "Closable", "UniformResourceLocatable"};
    const std::string type = object.fields ? object.type : object.json.value("__typename", "");
    if (!from.on.empty() && !type.empty() && from.on != type && !interfaces.contains(from.on)) return;
    for (const Selection& child : from.children) {
      if (!child.fragment.empty() && !query.fragments.contains(child.fragment))
        throw BadQuery("Fragment " + child.fragment + " was used, but not defined");
      if (child.name.empty()) {
        select(object, child.fragment.empty() ? child : query.fragments.at(child.fragment), out);
        continue;
      }
      path.emplace_back(child.key);
      try {
        complete(field_of(object, type, child), child, out[child.key]);
      } catch (const Refusal& refusal) {
        out[child.key] = nullptr;
        const char* kind = refusal.status == 404 ? "NOT_FOUND" : refusal.status == 403 ? "FORBIDDEN" : "UNPROCESSABLE";
        errors.push_back({{"type", kind}, {"path", path}, {"message", refusal.what()}});
      }
      path.pop_back();
    }
  }

  void complete(const Value& value, const Selection& field, Json& out) {
    if (value.json.is_array()) return complete(Value::list({value.json.begin(), value.json.end()}), field, out);
    if (value.items) {
      if (out.is_null()) out = Json::array();
      for (std::size_t i = 0; i < value.items->size(); ++i) {
        path.emplace_back(i);
        complete((*value.items)[i], field, out[i]);
        path.pop_back();
      }
    } else if (value.fields || value.json.is_object()) {
      if (out.is_null()) out = Json::object();
      select(value, field, out);
    } else {
      out = value.json;
    }
  }
};

}  // namespace

Value Value::list(std::vector<Value> items) {
  Value value(nullptr);
  value.items = std::move(items);
  return value;
}

Value connection(Text node_type, std::vector<Value> nodes, const Json& args) {
  const int total = static_cast<int>(nodes.size()), limit = args.value("first", args.value("last", -1));
  if (limit > 100)
    throw BadQuery(fmt::format("Requesting {} records on the connection exceeds the limit of 100 records.", limit));
  const auto cursor = [](int index) { return fmt::format("cursor:{}", index); };
  const auto position = [&](const char* name) { return std::stoi(args[name].get<std::string>().substr(7)); };
  int begin = args.contains("after") ? std::min(total, position("after") + 1) : 0;
  int end = args.contains("before") ? position("before") : total;
  if (args.contains("first")) end = std::min(end, begin + limit);
  if (args.contains("last")) begin = std::max(begin, end - limit);
  const auto page = std::make_shared<std::vector<Value>>(nodes.begin() + begin, nodes.begin() + end);

  return {node_type + "Connection", [=](Text field, const Json&) -> Value {
            if (field == "totalCount") return total;
            if (limit < 0)
              throw BadQuery("You must provide a `first` or `last` value to properly paginate the connection.");
            if (field == "nodes") return Value::list(*page);
            if (field == "pageInfo") {
              return Json{{"hasNextPage", end < total},
                          {"hasPreviousPage", begin > 0},
                          {"startCursor", begin < end ? Json(cursor(begin)) : Json()},
                          {"endCursor", begin < end ? Json(cursor(end - 1)) : Json()}};
            }
            if (field != "edges") return Value::unknown();
            std::vector<Value> edges;
            for (int i = begin; i < end; ++i) {
              edges.emplace_back(node_type + "Edge", [=](Text name, const Json& more) -> Value {
                const Value& node = (*page)[i - begin];
                if (name == "cursor") return cursor(i);
                return name == "node" ? node : node.fields(name, more);
              });
            }
            return Value::list(edges);
          }};
}

Json execute(Text document, const Json& variables, const Value& query, const Value& mutation,
             const ExtraFields& extra) {
  try {
    const QueryParser parsed(document, variables);
    Executor executor{parsed, extra};
    Json reply;
    executor.complete(parsed.kind == "mutation" ? mutation : query, parsed.operation, reply["data"]);
    if (!executor.errors.empty()) reply["errors"] = executor.errors;
    return reply;
  } catch (const BadQuery& error) {
    return {{"errors", Json::array({{{"message", error.what()}}})}};
  }
}

}  // namespace standin::gh
