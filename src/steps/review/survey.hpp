// Sorts a change's files into those that reviewers read and those that they do not.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "review/file_diff.hpp"
#include "steps/review_change.hpp"
#include "sys/git/diff.hpp"

namespace cs::steps {

inline constexpr std::size_t most_changed_files = 20'000;

struct ChangeSurvey {
  std::vector<FileChange> changes;
  std::vector<review::FileDiff> files;  // sorted by path
  std::vector<Exclusion> excluded;      // by policy, or unreadable
  std::vector<Finding> disputes;        // where a person has to vouch for what went unread; no ids yet
  std::optional<std::string> refusal;   // past a limit; all else is then empty
};

ChangeSurvey survey_change(const ReviewSettings& settings, const ReviewRequest& request);

// The text that a diff compares. Nothing where the file is too large or is not text.
std::optional<git::Content> readable_content(const git::Repository& objects, const FileVersion& file);
std::optional<std::string> readable_text(const git::Repository& objects, const git::Entry& entry);

}  // namespace cs::steps
