// An issue as GitHub showed it at one moment.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/ids.hpp"
#include "core/time.hpp"

namespace cs {

struct IssueLabel {
  std::string name;   // lower case
  std::string event;  // the id of its latest application
  std::string by;
  Time at;
  bool trusted = false;  // put there by someone with write access, or by our own account
};

struct Rename {
  Time at;
  std::string previous_title;
};

struct BodyVersion {
  Time at;
  std::optional<std::string> body;  // nothing where it was deleted from the history
};

struct Issue {
  Subject subject;
  bool open = true;
  std::string url;
  std::string title;
  std::string body;
  std::vector<IssueLabel> labels;  // those that are on it now, oldest first
  std::optional<Time> edited_at;   // of the body
  std::vector<Rename> renames;     // oldest first, as are `versions`
  std::vector<BodyVersion> versions;
  bool renames_missing = false;  // there were more, before the first of `renames`
};

const IssueLabel* trusted_label(const Issue& issue, std::string_view name);

// Its author can edit an issue after a writer has vouched for it. Nothing where the history no
// longer shows the text of that time.
struct IssueText {
  std::string title;
  std::string body;
};
std::optional<IssueText> text_as_of(const Issue& issue, Time time);

}  // namespace cs
