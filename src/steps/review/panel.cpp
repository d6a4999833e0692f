#include "steps/review/panel.hpp"

#include <algorithm>

#include "sys/console.hpp"
#include "sys/git/checkout.hpp"
#include "sys/parallel.hpp"
#include "sys/secrets.hpp"

namespace cs::steps {
namespace {

constexpr int most_failed_questions = 3;

}  // namespace

Panel::Panel(const ReviewWork& work, const Review& outline, double max_cost) : work_(work), meter_(max_cost) {
  for (const ReviewerRun& run : outline.reviewers) seats_.emplace_back().run = run;
}

std::optional<std::string> Panel::tampering(const Seat& seat) const {
  try {
    const auto edits =
        git::changes_in(work_.request.objects, work_.request.head, seat.tree->path(), git::Ignored::include);
    return edits.empty() ? std::nullopt : std::optional(edits.front().path);
  } catch (const Error& error) {
    return error.what();
  }
}

agents::Answer Panel::call(std::size_t reviewer, review::Round round, std::string prompt, const Accept& accept) {
  agents::Question question{.system = review::system_prompt(round, work_.guides),
                            .prefix = work_.change_prompt,
                            .prompt = std::move(prompt),
                            .schema = std::string(review::answer_schema(round)),
                            .accept = accept,
                            .tools = work_.code.tools()};
  const Reviewer& who = work_.reviewers[reviewer];
  if (!who.through_cli) return agents::ask(who.agent, question, meter_);

  Seat& seat = seats_[reviewer];
  try {
    const std::scoped_lock lock(seat.tree_mutex);
    if (!seat.tree) {
      auto tree = std::make_unique<sys::TempDir>();
      git::check_out(work_.request.objects, work_.request.head, tree->path());
      seat.tree = std::move(tree);
    }
  } catch (const Error& error) {
    return {.failure = AgentFailure{FailureKind::misconfigured, error.what()}};
  }
  question.folder = seat.tree->path();
  agents::Answer answer = agents::ask(who.agent, question, meter_);
  if (const auto changed = tampering(seat)) {
    answer.failure = {FailureKind::bad_answer,
                      fmt::format("it changed the code under review ({}), so its verdict is void", *changed)};
    const std::scoped_lock lock(mutex_);
    seat.voided = true;
    seat.run.failure = answer.failure;
  }
  return answer;
}

Panel::Outcome Panel::ask(std::size_t reviewer, review::Round round, std::string prompt, Try attempt,
                          const Accept& accept) {
  if (attempt == Try::smaller) prompt += review::be_brief;
  const std::string key = work_.answer_key(reviewer, round, prompt);
  const auto keep = [&, &seat = seats_[reviewer]](const std::string& answer) {
    if (!answer.empty()) accept(json::Document(answer, "the reviewer's answer").root());
    const std::scoped_lock lock(mutex_);
    seat.answers[key] = answer;
    return answer.empty() ? Outcome::ask_smaller : Outcome::answered;
  };
  if (const auto saved = work_.saved.find(key); saved != work_.saved.end()) {
    try {
      return keep(saved->second);
    } catch (const Error&) {
      report(reviewer, "a saved answer is damaged, so the question is asked again");
    }
  }

  Seat& seat = seats_[reviewer];
  if (const std::scoped_lock lock(mutex_); seat.stopped) return Outcome::failed;
  const agents::Answer answer = call(reviewer, round, std::move(prompt), accept);
  std::unique_lock lock(mutex_);
  seat.run.usage += answer.usage;
  if (!answer.failure || (answer.failure->kind == FailureKind::cut_off && attempt == Try::first)) {
    lock.unlock();
    return keep(answer.failure ? "" : sys::redact(answer.json));
  }
  const FailureKind kind = answer.failure->kind;
  const bool about_this_question = kind == FailureKind::cut_off || kind == FailureKind::bad_answer;
  if (!about_this_question || seat.voided || ++seat.failures == most_failed_questions) seat.stopped = true;
  // An outage is the failure that others act on.
  if (!seat.run.failure || (kind == FailureKind::unavailable && !seat.voided)) {
    seat.run.failure = {kind, sys::redact(answer.failure->message)};
  }
  report(reviewer, fmt::format("failed ({})", name_of(kind)));
  return Outcome::failed;
}

void Panel::for_each(const std::vector<std::size_t>& counts,
                     const std::function<void(std::size_t, std::size_t)>& task) const {
  sys::parallel_for(counts.size(), counts.size(), [&](std::size_t reviewer) {
    sys::parallel_for(counts[reviewer], work_.settings.concurrency, [&](std::size_t index) { task(reviewer, index); });
  });
}

void Panel::report(std::size_t reviewer, std::string_view what) const {
  if (!work_.request.quiet) sys::progress("{}: {}", work_.reviewers[reviewer].agent.name, what);
}

bool Panel::any_failed() const {
  return std::any_of(seats_.begin(), seats_.end(), [](const Seat& seat) { return seat.run.failure.has_value(); });
}

void Panel::account(Review& review) const {
  review.reviewers.clear();
  for (const Seat& seat : seats_) {
    review.reviewers.push_back(seat.run);
    review.usage += seat.run.usage;
    if (seat.run.failure) {
      review.notes.push_back(fmt::format("{} did not finish: {}", seat.run.agent, seat.run.failure->message));
    }
    if (review.verdict != Verdict::incomplete || seat.voided) continue;
    for (const auto& [key, answer] : seat.answers) review.answers.push_back({key, answer});
  }
}

}  // namespace cs::steps
