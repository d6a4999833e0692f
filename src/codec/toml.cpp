#include "codec/toml.hpp"

#define TOML_ENABLE_FORMATTERS 0
// The library asserts on some malformed headers, such as "[#a]", just before it would report them.
#define TOML_ASSERT(expr) static_cast<void>(0)
// Each level can hold a long dotted key, and the two multiply on the stack.
#define TOML_MAX_NESTED_VALUES 16
#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <toml++/toml.hpp>

#include "core/text.hpp"

namespace cs::toml {
namespace {

std::string canonical_key(std::string_view key) { return text::replace_all(text::lower(key), "-", "_"); }

const ::toml::table* raw_table(const void* table) { return static_cast<const ::toml::table*>(table); }

std::string dotted(const std::string& path, std::string_view key) {
  return path.empty() ? std::string(key) : fmt::format("{}.{}", path, key);
}

std::vector<const ::toml::node*> one_or_many(const ::toml::node& node) {
  if (!node.is_array()) return {&node};
  std::vector<const ::toml::node*> items;
  for (const auto& item : *node.as_array()) items.push_back(&item);
  return items;
}

}  // namespace

struct Table::Source {
  std::string file;
  ::toml::table root;
  std::map<const ::toml::table*, std::set<std::string>> asked;
  std::set<std::string> asked_paths;

  const ::toml::node* find(const Table& in, std::string_view key) {
    const auto wanted = canonical_key(key);
    asked_paths.insert(dotted(in.path_, wanted));
    if (in.table_ == nullptr) return nullptr;
    asked[raw_table(in.table_)].insert(wanted);
    const ::toml::node* found = nullptr;
    for (const auto& [name, node] : *raw_table(in.table_)) {
      if (canonical_key(name.str()) != wanted) continue;
      if (found != nullptr) {
        fail(ErrorKind::invalid, "{}:{}: {} is given twice, in different spellings. Keep one.", file,
             node.source().begin.line, dotted(in.path_, key));
      }
      found = &node;
    }
    return found;
  }

  // A known key in the wrong table is a likelier slip than a misspelling.
  std::string suggestion(const ::toml::table& table, const std::string& key) {
    const std::vector<std::string> known(asked[&table].begin(), asked[&table].end());
    for (const auto& path : asked_paths) {
      if (path.ends_with("." + key))
        return fmt::format("Did you mean {} under [{}]?", key, path.substr(0, path.rfind('.')));
    }
    if (const auto near = text::nearest(key, known)) return fmt::format("Did you mean {}?", *near);
    return fmt::format("The keys here are: {}.", text::join(known, ", "));
  }

  void refuse_unknown(const ::toml::table& table, const std::string& path) {
    for (const auto& [name, node] : table) {
      const auto key = canonical_key(name.str());
      if (!asked[&table].contains(key)) {
        fail(ErrorKind::invalid, "{}:{}: unknown key {}. {}", file, name.source().begin.line,
             text::clip(dotted(path, name.str()), 120), suggestion(table, key));
      }
      for (const auto* item : one_or_many(node)) {
        if (item->is_table()) refuse_unknown(*item->as_table(), dotted(path, key));
      }
    }
  }
};

Table Table::parse(std::string_view text, std::string file) {
  // The library recurses once for each part of a dotted key.
  constexpr std::size_t max_bytes = 256 << 10;
  constexpr std::ptrdiff_t max_dots_in_a_line = 1000;
  if (text.size() > max_bytes) fail(ErrorKind::invalid, "{} is larger than the limit of 256 KB.", file);
  for (const auto line : text::lines(text)) {
    if (std::count(line.begin(), line.end(), '.') <= max_dots_in_a_line) continue;
    fail(ErrorKind::invalid, "{} has a line with more than {} dots. Split it.", file, max_dots_in_a_line);
  }
  Table table;
  table.source_ = std::make_shared<Source>();
  try {
    table.source_->root = ::toml::parse(text);
  } catch (const ::toml::parse_error& error) {
    fail(ErrorKind::invalid, "{}:{}: not valid TOML: {}. Save it as UTF-8, with text values in straight quotes.", file,
         error.source().begin.line, error.description());
  }
  table.source_->file = std::move(file);
  table.table_ = &table.source_->root;
  return table;
}

std::string Table::where(std::string_view key) const {
  const ::toml::node* node = source_->find(*this, key);
  if (node == nullptr) node = raw_table(table_);
  const auto line = node == nullptr ? "" : fmt::format(":{}", node->source().begin.line);
  return fmt::format("{}{}: {}", source_->file, line, dotted(path_, key));
}

void Table::fail_at(std::string_view key, std::string_view problem) const {
  fail(ErrorKind::invalid, "{} {}{}", where(key), problem, problem.ends_with('.') || problem.ends_with('?') ? "" : ".");
}

bool Table::read(std::string_view key, bool& into) const {
  const auto* node = source_->find(*this, key);
  if (node == nullptr) return false;
  if (!node->is_boolean()) fail_at(key, "must be true or false, without quotes");
  into = node->as_boolean()->get();
  return true;
}

bool Table::read(std::string_view key, std::string& into) const {
  const auto* node = source_->find(*this, key);
  if (node == nullptr) return false;
  if (!node->is_string()) fail_at(key, "must be text in quotes");
  into = text::trim(node->as_string()->get());
  return true;
}

bool Table::read(std::string_view key, int& into, int min, int max) const {
  const auto* node = source_->find(*this, key);
  if (node == nullptr) return false;
  const auto value = node->value_exact<std::int64_t>();
  if (!value || *value < min || *value > max) {
    fail_at(key, fmt::format("must be a whole number from {} to {}, without quotes", min, max));
  }
  into = static_cast<int>(*value);
  return true;
}

bool Table::read(std::string_view key, double& into) const {
  const auto* node = source_->find(*this, key);
  if (node == nullptr) return false;
  const auto value = node->value<double>();
  if (!value || !std::isfinite(*value) || *value < 0) fail_at(key, "must be a number, 0 or more, without quotes");
  into = *value;
  return true;
}

bool Table::read(std::string_view key, std::vector<std::string>& into) const {
  const auto* node = source_->find(*this, key);
  if (node == nullptr) return false;
  into.clear();
  for (const auto* item : one_or_many(*node)) {
    if (!item->is_string()) fail_at(key, R"(must be a list of text in quotes, as in ["a", "b"])");
    into.emplace_back(text::trim(item->as_string()->get()));
  }
  return true;
}

bool Table::read(std::string_view key, std::vector<std::int64_t>& into) const {
  const auto* node = source_->find(*this, key);
  if (node == nullptr) return false;
  into.clear();
  for (const auto* item : one_or_many(*node)) {
    const auto value =
        item->is_string() ? text::to_integer(item->as_string()->get()) : item->value_exact<std::int64_t>();
    if (!value) fail_at(key, "must be a list of whole numbers, as in [1, 2]");
    into.push_back(*value);
  }
  return true;
}

template <class Name>
bool Table::read_names(std::string_view key, std::vector<Name>& into, Name (*parse_one)(std::string_view)) const {
  std::vector<std::string> texts;
  if (!read(key, texts)) return false;
  into.clear();
  for (const auto& given : texts) {
    try {
      const auto name = parse_one(given);
      if (std::find(into.begin(), into.end(), name) == into.end()) into.push_back(name);
    } catch (const Error& error) {
      fail(ErrorKind::invalid, "{}: {}", where(key), error.what());
    }
  }
  return true;
}

bool Table::read(std::string_view key, std::vector<AgentName>& into) const {
  return read_names(key, into, parse_agent);
}
bool Table::read(std::string_view key, std::vector<RepoName>& into) const { return read_names(key, into, parse_repo); }

bool Table::read(std::string_view key, AgentName& into) const {
  std::vector<AgentName> agents;
  if (!read(key, agents)) return false;
  if (agents.size() != 1) fail_at(key, "must name one agent");
  into = agents.front();
  return true;
}

bool Table::read_minutes(std::string_view key, Seconds& into) const {
  double minutes = 0;
  if (!read(key, minutes)) return false;
  if (minutes <= 0 || minutes > 525'600) fail_at(key, "must be more than 0 minutes, and at most a year's 525600");
  into = Seconds(static_cast<std::int64_t>(std::ceil(minutes * 60)));
  return true;
}

Table Table::child(std::string_view key, const void* table) const {
  Table result;
  result.source_ = source_;
  result.table_ = table;
  result.path_ = dotted(path_, key);
  return result;
}

Table Table::table(std::string_view key) const {
  const auto* node = source_->find(*this, key);
  if (node != nullptr && !node->is_table())
    fail_at(key, fmt::format("must be a table, written [{}]", dotted(path_, key)));
  return child(key, node == nullptr ? nullptr : node->as_table());
}

std::vector<Table> Table::tables(std::string_view key) const {
  const auto* node = source_->find(*this, key);
  if (node == nullptr) return {};
  std::vector<Table> result;
  for (const auto* item : one_or_many(*node)) {
    if (!item->is_table()) fail_at(key, fmt::format("must be tables, each written [[{}]]", dotted(path_, key)));
    result.push_back(child(key, item->as_table()));
  }
  return result;
}

std::vector<std::string> Table::keys() const {
  if (table_ == nullptr) return {};
  std::multimap<::toml::source_position, std::string> by_position;
  for (const auto& entry : *raw_table(table_)) by_position.emplace(entry.first.source().begin, entry.first.str());
  std::vector<std::string> result;
  result.reserve(by_position.size());
  for (const auto& entry : by_position) result.push_back(entry.second);
  return result;
}

void Table::refuse_unknown_keys() const { source_->refuse_unknown(source_->root, ""); }

}  // namespace cs::toml
