// The code on either side of a change, for prompts and for reviewers' tools. It comes from git
// objects alone, so no path or link can lead to the file system. Safe from several threads.
#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "agents/ask.hpp"
#include "review/related.hpp"
#include "steps/review_change.hpp"

namespace cs::steps {

class CodeReader {
 public:
  explicit CodeReader(const ReviewRequest& request) : request_(request) {}

  std::optional<std::string> head_text(const std::string& path) const { return text_at(request_.head, path); }
  // The head's numbered lines, `margin` on either side of the finding.
  std::string around(const Finding& finding, std::size_t margin) const;

  void scan_for(review::RelatedCode& related) const;

  // read_file and search. They refer to this reader.
  std::vector<agents::Tool> tools() const;

 private:
  std::optional<std::string> text_at(const Sha& commit, const std::string& path) const;
  const std::vector<git::Entry>& head_entries() const;
  std::string read_file(const json::View& arguments) const;
  std::string search(const json::View& arguments) const;

  const ReviewRequest& request_;
  mutable std::once_flag listed_;
  mutable std::vector<git::Entry> head_entries_;
};

}  // namespace cs::steps
