#include "core/issue.hpp"

#include <algorithm>

namespace cs {

const IssueLabel* trusted_label(const Issue& issue, std::string_view name) {
  const auto label = std::ranges::find(issue.labels, name, &IssueLabel::name);
  return label != issue.labels.end() && label->trusted ? &*label : nullptr;
}

// GitHub's times are whole seconds, so an edit in the label's own second counts as later.
std::optional<IssueText> text_as_of(const Issue& issue, Time time) {
  const auto rename = std::ranges::find_if(issue.renames, [&](const Rename& change) { return change.at >= time; });
  if (issue.renames_missing && rename == issue.renames.begin()) return std::nullopt;
  const auto& title = rename == issue.renames.end() ? issue.title : rename->previous_title;
  if (!issue.edited_at || *issue.edited_at < time) return IssueText{title, issue.body};

  const BodyVersion* then = nullptr;
  for (const auto& version : issue.versions) {
    if (version.at < time || (!then && version.at == time && issue.versions.size() > 1)) then = &version;
  }
  if (!then || !then->body) return std::nullopt;
  return IssueText{title, *then->body};
}

}  // namespace cs
