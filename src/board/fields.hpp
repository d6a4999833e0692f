// Reads the objects of files that people edit by hand: keys match in any case and spelling
// (human_gate, humanGate), and values are trimmed. Unknown keys are someone else's, and ignored.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "codec/json.hpp"

namespace cs::board {

bool same_key(std::string_view a, std::string_view b);

class Fields {
 public:
  explicit Fields(const json::View& object);  // an absent one has no fields

  // The exact key wins over another spelling; two of equal standing are an error.
  json::View operator[](std::string_view key) const;
  Fields object(std::string_view key) const { return Fields((*this)[key]); }
  std::string text(std::string_view key) const;  // empty where absent
  std::string required(std::string_view key) const;
  std::vector<std::string> texts(std::string_view key) const;  // one string is a list of one
  const std::vector<std::pair<std::string_view, json::View>>& members() const { return members_; }

 private:
  json::View object_;
  std::vector<std::pair<std::string_view, json::View>> members_;
};

std::string text_of(const json::View& value);

}  // namespace cs::board
