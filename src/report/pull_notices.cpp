#include "report/pull_notices.hpp"

#include <algorithm>

#include "core/rework.hpp"
#include "core/text.hpp"
#include "report/overview.hpp"

namespace cs::report {
namespace {

constexpr std::size_t findings_in_notice = 3;

std::string brief_line(std::string_view words, std::size_t max_bytes) {
  return text::clip(text::one_line(words), max_bytes);
}

std::string plain_agent_list(const std::vector<AgentName>& agents) {
  std::vector<std::string> words;
  words.reserve(agents.size());
  for (const AgentName& agent : agents) words.push_back(agent.str());
  return text::join(words, " and ");
}

// The claim, and the last word of whoever contests it.
std::string both_sides(const Finding& finding) {
  std::string sides = fmt::format("{}: {}", finding.raised_by.empty() ? "Why" : plain_agent_list(finding.raised_by),
                                  brief_line(finding.body, 220));
  const auto rebuttal = std::find_if(finding.debate.rbegin(), finding.debate.rend(), [&](const Argument& argument) {
    return std::ranges::count(finding.raised_by, argument.by) == 0;
  });
  if (rebuttal != finding.debate.rend())
    sides += fmt::format("\n{}: {}", rebuttal->by, brief_line(rebuttal->text, 220));
  return sides;
}

std::string open_findings(const Review& review, bool argued) {
  std::string lines;
  std::size_t count = 0;
  for (const Finding& finding : review.findings) {
    if (!blocks(finding) || ++count > findings_in_notice) continue;
    lines +=
        fmt::format("\n{}• {}: {} ({}{})", argued || count == 1 ? "\n" : "", finding.id, brief_line(finding.title, 120),
                    brief_line(finding.path, 80), finding.line > 0 ? fmt::format(":{}", finding.line) : "");
    if (argued) lines += "\n" + both_sides(finding);
  }
  if (count > findings_in_notice) lines += fmt::format("\n…and {} more on GitHub.", count - findings_in_notice);
  return lines;
}

std::string verdict_in_words(const Review& review) {
  static constexpr auto verdicts =
      std::to_array<std::string_view>({"incomplete", "approved", "changes requested", "disputed"});
  std::vector<AgentName> reviewers;
  reviewers.reserve(review.reviewers.size());
  for (const ReviewerRun& run : review.reviewers) reviewers.push_back(run.agent);
  return fmt::format("{}{}", verdicts.at(static_cast<std::size_t>(review.verdict)),
                     reviewers.empty() ? "" : " (" + plain_agent_list(reviewers) + ")");
}

std::string build_in_words(const Pull& pull) {
  static constexpr auto results =
      std::to_array<std::string_view>({"none yet", "running", "awaiting approval", "cancelled", "failed", "passed"});
  std::vector<std::string> failed;
  for (const Check& check : pull.checks) {
    if (check.result == CheckResult::failed) failed.push_back(check.name);
  }
  return fmt::format("{}{}", results.at(static_cast<std::size_t>(ci_of(pull))),
                     failed.empty() ? "" : " (" + brief_line(text::join(failed, ", "), 150) + ")");
}

Notice notice_about(const Pull& pull, std::string_view news) {
  return {.title = fmt::format("{} · {}#{} {}", news, repo_short_name(pull.subject.repo), pull.subject.number,
                               brief_line(pull.title, 140)),
          .url = pull.url,
          .subject = pull.subject,
          .head = pull.head};
}

std::string_view phase_in_words(const Pull& pull, Phase phase) {
  if (pull.state != PullState::open) return pull.state == PullState::merged ? "Merged" : "Closed";
  static constexpr auto phases =
      std::to_array<std::string_view>({"Done", "Set aside", "Unknown", "In progress", "Needs you", "Paused",
                                       "In review", "Waiting", "In rework", "Approved", "Blocked", "Merging"});
  return phases.at(static_cast<std::size_t>(phase));
}

std::vector<CommandKind> buttons_for(const Pull& pull, const Decision& decision) {
  using enum CommandKind;
  std::vector<CommandKind> buttons;
  if (pull.state != PullState::open) return buttons;
  if (decision.phase == Phase::ignored &&
      (last_command(pull, hold) != nullptr || last_command(pull, reject) != nullptr)) {
    return {resume, reject};
  }
  if (decision.cause == Cause::dispute) {
    buttons = {approve, rework, hold, reject, merge};
  } else if (decision.cause == Cause::unfinished) {
    buttons = {review, hold, reject};
  } else if (decision.phase == Phase::approved) {
    buttons = {merge, rework, hold, reject};
  } else if (waits_on_person(decision.phase)) {
    buttons = {rework, hold, reject};
  }
  if (pull.fork) std::erase(buttons, rework);
  return buttons;
}

std::string question_for(const Decision& decision) {
  if (decision.cause == Cause::dispute) return "May this go in despite what is disputed? Approve says yes.";
  return (decision.phase == Phase::approved ? "Merge this? " : "") + brief_line(decision.reason, 500);
}

// What still stops a pull request after a person had it tried again is a new question.
std::ptrdiff_t retries_asked(const Pull& pull) {
  return std::ranges::count_if(pull.commands, [](const Command& command) {
    return command.kind == CommandKind::review || command.kind == CommandKind::rework;
  });
}

}  // namespace

NoticeTier tier_of(const Pull& pull, const State& state, const Config& config) {
  const auto origin = origin_of(pull, state);
  return origin ? origin->task->tier.value_or(config.notify.tier) : config.notify.tier;
}

std::string headline_of(const Pull& pull, const Decision& decision) {
  return notice_about(pull, phase_in_words(pull, decision.phase)).title;
}

Notice card_of(const Pull& pull, const Decision& decision, const State& state, const Policy& policy) {
  const Receipt* receipt = current_receipt(pull, policy);
  const bool asks = waits_on_person(decision.phase) && decision.action == Action::none &&
                    (decision.phase != Phase::approved || tier_of(pull, state, policy.config) == NoticeTier::decision);
  Notice card = notice_about(pull, phase_in_words(pull, decision.phase));
  card.kind = asks ? NoticeKind::decision : NoticeKind::status;
  if (asks && decision.phase != Phase::approved) card.level = NoticeLevel::blocker;
  card.id =
      fmt::format("decision {} {} {} {} {} {}", pull.subject, short_sha(pull.head), name_of(decision.phase),
                  static_cast<int>(decision.cause), receipt != nullptr ? receipt->review_id : 0, retries_asked(pull));
  card.buttons = buttons_for(pull, decision);
  card.commands_seen = static_cast<int>(pull.commands.size());

  if (pull.state == PullState::open) {
    card.body = asks ? question_for(decision) : brief_line(decision.reason, 500);
    if (receipt != nullptr) card.body += open_findings(receipt->review, asks);
  }
  const auto authors = authors_of(pull, state, policy.config);
  card.meta.emplace_back("Commit", fmt::format("{} by {}", short_sha(pull.head),
                                               authors.empty() ? pull.author : plain_agent_list(authors)));
  if (receipt != nullptr) card.meta.emplace_back("Review", verdict_in_words(receipt->review));
  card.meta.emplace_back("Build", build_in_words(pull));
  return card;
}

std::vector<Notice> progress_of(const Pull& pull, const State& state, const Policy& policy) {
  std::vector<Notice> events;
  const auto add = [&](std::string_view news, std::string_view id, Time at, NoticeLevel level, std::string body) {
    Notice& event = events.emplace_back(notice_about(pull, news));
    event.id = fmt::format("{} {}", pull.subject, id);
    event.kind = NoticeKind::progress;
    event.level = level;
    event.at = at;
    event.body = std::move(body);
  };
  const std::string commit = short_sha(pull.head);

  if (const auto authors = authors_of(pull, state, policy.config);
      !authors.empty() && opened_by_agent(pull, state, policy.config)) {
    add(fmt::format("Opened by {}", authors.front()), "opened", pull.created_at, NoticeLevel::info, "");
  }
  if (const Receipt* receipt = current_receipt(pull, policy)) {
    const Review& review = receipt->review;
    add("Review done", fmt::format("review {}", receipt->review_id), receipt->posted_at,
        review.verdict == Verdict::approve ? NoticeLevel::info : NoticeLevel::warn,
        fmt::format("Commit {}: {}{}", commit, verdict_in_words(review), open_findings(review, false)));
  }
  if (const Ci ci = ci_of(pull); ci == Ci::passed || ci == Ci::failed) {
    const Time finished = std::max(pull.created_at, ci_finished_at(pull).value_or(Time()));
    const std::string_view result = ci == Ci::passed ? "passed" : "failed";
    add(fmt::format("Build {}", result), fmt::format("{} {}", result, commit), finished,
        ci == Ci::passed ? NoticeLevel::info : NoticeLevel::warn,
        fmt::format("Commit {}: {}", commit, build_in_words(pull)));
  }
  if (pull.state == PullState::merged && pull.closed_at) {
    add("Merged", "merged", *pull.closed_at, NoticeLevel::info,
        fmt::format("Commit {} into {}", commit, pull.base_ref));
  }
  std::ranges::stable_sort(events, {}, &Notice::at);
  return events;
}

std::vector<Notice> issue_questions(const State& state, const Config& config, const std::string& server_url) {
  std::vector<Notice> questions;
  for (const Subject& issue : stopped_issues(state)) {
    const WorkRecord& work = record_of(state, issue).work;
    if (work.task->tier.value_or(config.notify.tier) == NoticeTier::silent) continue;
    questions.push_back({.id = fmt::format("{} question {}", issue, format_time(work.question->at)),
                         .level = NoticeLevel::blocker,
                         .at = work.question->at,
                         .title = fmt::format("Needs you · issue {}#{}", repo_short_name(issue.repo), issue.number),
                         .body = work.question->text,
                         .url = fmt::format("{}/{}/issues/{}", server_url, issue.repo, issue.number)});
  }
  return questions;
}

}  // namespace cs::report
