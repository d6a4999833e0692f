// Reads TOML so that no key goes unnoticed: whatever no reader asked for is an error.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/ids.hpp"
#include "core/names.hpp"
#include "core/time.hpp"

namespace cs::toml {

// Each `read` leaves `into` alone where the key is absent, and returns whether it was there.
// Keys match in any letter case, with '-' for '_'. Errors give the file, line, key and fix.
class Table {
 public:
  static Table parse(std::string_view text, std::string file);

  bool read(std::string_view key, bool& into) const;
  bool read(std::string_view key, std::string& into) const;
  bool read(std::string_view key, int& into, int min = 0, int max = 1'000'000'000) const;
  bool read(std::string_view key, double& into) const;                    // not negative
  bool read(std::string_view key, std::vector<std::string>& into) const;  // one string is a list of one
  bool read(std::string_view key, std::vector<std::int64_t>& into) const;
  bool read(std::string_view key, AgentName& into) const;
  bool read(std::string_view key, std::vector<AgentName>& into) const;
  bool read(std::string_view key, std::vector<RepoName>& into) const;
  bool read_minutes(std::string_view key, Seconds& into) const;  // a positive number; fractions are allowed
  template <Named E>
  bool read(std::string_view key, E& into) const {
    std::string name;
    if (!read(key, name)) return false;
    into = parse_name<E>(name, where(key));
    return true;
  }
  template <class T>
  bool read(std::string_view key, std::optional<T>& into) const {
    T value{};
    if (!read(key, value)) return false;
    into = std::move(value);
    return true;
  }

  Table table(std::string_view key) const;                // empty where absent
  std::vector<Table> tables(std::string_view key) const;  // [[key]]
  std::vector<std::string> keys() const;                  // in the file's order

  [[noreturn]] void fail_at(std::string_view key, std::string_view problem) const;
  // Throws for the first key, at any depth, that was never asked for, and suggests the nearest.
  void refuse_unknown_keys() const;

  struct Source;

 private:
  std::string where(std::string_view key) const;
  Table child(std::string_view key, const void* table) const;
  template <class Name>
  bool read_names(std::string_view key, std::vector<Name>& into, Name (*parse_one)(std::string_view)) const;

  std::shared_ptr<Source> source_;
  const void* table_ = nullptr;  // a toml++ table, or null where absent
  std::string path_;
};

}  // namespace cs::toml
