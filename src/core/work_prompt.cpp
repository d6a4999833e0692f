#include "core/work_prompt.hpp"

#include "core/embedded.hpp"
#include "core/markdown.hpp"
#include "core/text.hpp"

namespace cs {
namespace {

using PromptParts = std::vector<std::string>;

std::string prompt_place(const std::string& path, int line) {
  return markdown::code(line > 0 ? fmt::format("{}:{}", path, line) : path);
}

void add_prompt_section(PromptParts& parts, std::string_view heading, const PromptParts& items) {
  if (!items.empty()) parts.push_back(fmt::format("## {}\n\n{}", heading, text::join(items, "\n\n")));
}

std::string describe_for_writer(const Finding& finding) {
  PromptParts parts{
      fmt::format("### {} ({}) at {}", finding.id, name_of(finding.severity), prompt_place(finding.path, finding.line)),
      markdown::fence(finding.title + "\n\n" + finding.body)};
  if (!finding.code.empty()) parts.push_back("The code:\n" + markdown::fence(finding.code));
  if (finding.suggestion) parts.push_back("The reviewer suggests:\n" + markdown::fence(*finding.suggestion));
  return text::join(parts, "\n\n");
}

std::string describe_for_writer(const WorkAttempt& attempt) {
  const auto ended = attempt.outcome == WorkOutcome::started ? "lost" : name_of(attempt.outcome);
  auto item = fmt::format("### {} on {}: {}", attempt.agent, short_sha(attempt.head), ended);
  if (!attempt.asked.empty()) item += "\n\nIt was asked to mend:\n" + markdown::fence(attempt.asked);
  if (!attempt.detail.empty()) item += "\n\nThe result:\n" + markdown::fence(attempt.detail);
  return item;
}

std::string writing_rules(const WritingContext& context) {
  const auto tests = context.test_command.empty()
                         ? std::string("Run the project's tests if you can. Never weaken one to get a pass.")
                         : markdown::code(context.test_command) +
                               " runs when you finish, and must pass. Never weaken a test to get there.";
  std::string also;
  for (const auto& pattern : context.protect) also += ", " + markdown::code(pattern);
  return text::fill(embedded("core/prompts/writing_rules.md"), {{"tests", tests}, {"protected", also}});
}

std::string writing_context_text(const WritingContext& context) {
  PromptParts parts;
  add_prompt_section(parts, "The task", {markdown::fence(context.title + "\n\n" + context.body)});
  if (!context.instructions.empty()) {
    add_prompt_section(parts, "The project's own instructions, to follow", {markdown::fence(context.instructions)});
  }
  PromptParts attempts;
  for (const auto& attempt : context.attempts) {
    if (attempt.outcome != WorkOutcome::unavailable) attempts.push_back(describe_for_writer(attempt));
  }
  add_prompt_section(parts, "Earlier attempts: repeat none that failed, and undo no fix", attempts);
  PromptParts failures;
  for (const auto& failure : context.recent_failures) failures.push_back(markdown::fence(failure));
  add_prompt_section(parts, "Recent builds failed like this, so take care not to", failures);
  parts.push_back(writing_rules(context));
  return text::join(parts, "\n\n");
}

bool stands_as_blocker(const Finding& finding) {
  return finding.status == FindingStatus::standing && finding.severity == Severity::blocker;
}

}  // namespace

std::string implement_prompt(const WritingContext& context) {
  return text::fill(embedded("core/prompts/implement.md"),
                    {{"reference", context.reference}, {"context", writing_context_text(context)}});
}

std::string rework_prompt(const WritingContext& context, const Feedback& feedback) {
  PromptParts remarks;
  for (const auto& remark : feedback.remarks) {
    const auto place = remark.path.empty() ? "" : " at " + prompt_place(remark.path, remark.line);
    remarks.push_back(fmt::format("From {}{}:\n{}", markdown::code(remark.by), place, markdown::fence(remark.text)));
  }
  PromptParts blockers;
  PromptParts warnings;
  for (const auto& finding : feedback.findings) {
    if (finding.status != FindingStatus::standing || finding.severity == Severity::nit) continue;
    (stands_as_blocker(finding) ? blockers : warnings).push_back(describe_for_writer(finding));
  }
  PromptParts checks;
  for (const auto& check : feedback.checks) {
    checks.push_back(fmt::format("### {}\n\n{}", markdown::code(check.name), markdown::fence(check.log)));
  }

  PromptParts parts;
  add_prompt_section(parts, "What the maintainers ask for", remarks);
  add_prompt_section(parts, "Blockers from review", blockers);
  add_prompt_section(parts, "Failed checks", checks);
  add_prompt_section(parts, "Warnings: mend one only where that is small and safe", warnings);
  return text::fill(embedded("core/prompts/rework.md"), {{"reference", context.reference},
                                                         {"feedback", text::join(parts, "\n\n")},
                                                         {"context", writing_context_text(context)}});
}

std::string failed_tests_prompt(std::string_view first_prompt, std::string_view command, std::string_view output) {
  return text::fill(
      embedded("core/prompts/failed_tests.md"),
      {{"first", first_prompt}, {"command", markdown::code(command)}, {"output", markdown::fence(output)}});
}

std::string feedback_digest(const Feedback& feedback) {
  PromptParts lines;
  const auto add = [&](std::string_view label, std::string_view what) {
    lines.push_back(fmt::format("{}: {}", label, text::clip(text::one_line(what), 120)));
  };
  for (const auto& remark : feedback.remarks) add(remark.by, remark.text);
  for (const auto& finding : feedback.findings) {
    if (stands_as_blocker(finding)) add(finding.id, finding.title);
  }
  for (const auto& check : feedback.checks) add("failed check", check.name);
  return text::clip(text::join(lines, "\n"), 800);
}

}  // namespace cs
