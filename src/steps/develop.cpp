#include "steps/develop.hpp"

#include <algorithm>
#include <map>

#include "agents/develop.hpp"
#include "core/text.hpp"
#include "core/work_prompt.hpp"
#include "steps/patch_guard.hpp"
#include "steps/review/guides.hpp"
#include "sys/clock.hpp"
#include "sys/console.hpp"
#include "sys/git/checkout.hpp"
#include "sys/process.hpp"
#include "sys/secrets.hpp"

namespace cs::steps {
namespace {

constexpr std::size_t kept_output_bytes = 12'000;

WorkOutcome outcome_of_failure(FailureKind kind) {
  if (kind == FailureKind::unavailable) return WorkOutcome::unavailable;
  return kind == FailureKind::misconfigured ? WorkOutcome::misconfigured : WorkOutcome::failed;
}

class Workbench {
 public:
  Workbench(const git::Repository& objects, const WritingJob& job)
      : objects_(objects), job_(job), deadline_(sys::now() + job.timeout) {}

  Written run() {
    try {
      work();
    } catch (const Error& error) {
      // Only a folder that is too large or unreadable; the usage so far must still be reported.
      if (error.kind() != ErrorKind::conflict) throw;
      stop(WorkOutcome::refused, error.what());
    }
    result_.detail = sys::redact(result_.detail);
    return std::move(result_);
  }

 private:
  using Edits = std::map<std::string, git::FileEdit>;

  void work() {
    if (job_.resumed) own_ = snapshot();
    if (const auto output = failure_of(job_.setup_command)) {
      return stop(WorkOutcome::misconfigured, "work.setup_command failed:\n" + *output);
    }
    if (!job_.setup_command.empty()) left_by_others_ = snapshot();
    if (!develop(job_.prompt)) return;
    auto output = failure_of(job_.test_command);
    if (output && sys::now() < deadline_ && result_.usage.cost_usd < job_.max_cost) {
      sys::progress("The tests failed; giving their output back to {}", job_.agent.name);
      left_by_others_ = snapshot();
      if (!develop(failed_tests_prompt(job_.prompt, job_.test_command, *output))) return;
      output = failure_of(job_.test_command);
    }
    if (output) stop(WorkOutcome::tests_failed, *output);
  }

  bool develop(const std::string& prompt) {
    sys::progress("{} is writing", job_.agent.name);
    const auto done = agents::develop(job_.agent, {.folder = job_.folder,
                                                   .prompt = prompt,
                                                   .max_cost = job_.max_cost - result_.usage.cost_usd,
                                                   .timeout = time_left(),
                                                   .on_start = job_.on_start});
    result_.usage += done.usage;
    if (done.failure) {
      stop(outcome_of_failure(done.failure->kind), done.failure->message);
      return false;
    }
    result_.detail += (result_.detail.empty() ? "" : "\n\n") + done.summary;
    keep_what_the_agent_changed();
    if (result_.edits.empty()) {
      result_.problem = WorkOutcome::no_change;
    } else if (const auto refusal = patch_refusal(objects_, job_.base, result_.edits, job_.protect)) {
      result_.edits.clear();
      stop(WorkOutcome::refused, *refusal);
    }
    return !result_.problem;
  }

  // Set-up and tests leave caches and reports behind, which are not the agent's work.
  void keep_what_the_agent_changed() {
    const auto now = snapshot();
    std::erase_if(own_, [&](const auto& kept) { return !now.contains(kept.first); });
    for (const auto& [path, edit] : now) {
      const auto before = left_by_others_.find(path);
      const bool untouched =
          before != left_by_others_.end() && before->second.content == edit.content && before->second.mode == edit.mode;
      if (!untouched) own_[path] = edit;
    }
    result_.edits.clear();
    for (const auto& [path, edit] : own_) result_.edits.push_back(edit);
  }

  Edits snapshot() const {
    Edits edits;
    for (auto& edit : git::changes_in(objects_, job_.base, job_.folder)) {
      const auto path = edit.path;
      edits[path] = std::move(edit);
    }
    return edits;
  }

  std::optional<std::string> failure_of(const std::string& line) const {
    return command_failure(line, job_.folder, time_left(), job_.on_start);
  }

  Seconds time_left() const { return std::max(deadline_ - sys::now(), Seconds(1)); }

  void stop(WorkOutcome problem, std::string detail) {
    result_.problem = problem;
    result_.detail = std::move(detail);
  }

  const git::Repository& objects_;
  const WritingJob& job_;
  Time deadline_;
  Edits left_by_others_;
  Edits own_;
  Written result_;
};

}  // namespace

std::optional<std::string> command_failure(const std::string& line, const sys::Path& folder, Seconds timeout,
                                           const std::function<void(int group)>& on_start) {
  if (line.empty()) return std::nullopt;
  sys::progress("Running {}", line);
  auto command = sys::shell_command(line, folder);
  command.timeout = timeout;
  command.max_output = kept_output_bytes;
  command.on_start = on_start;
  const auto finished = sys::run(command);
  if (finished.ok()) return std::nullopt;
  const auto end = finished.timed_out ? "Stopped at the time limit"
                                      : fmt::format("Process completed with exit code {}", finished.code);
  return fmt::format("{}\n{}.", text::trim(finished.output), end);
}

std::string writing_instructions(const git::Repository& objects, const Sha& trusted) {
  std::vector<std::string> parts;
  for (const auto* name : guide_names) {
    auto content = guide_text(objects, trusted, name);
    if (!content.empty() && (parts.empty() || parts.back() != content)) parts.push_back(std::move(content));
  }
  return text::join(parts, "\n\n");
}

Written develop_and_test(const git::Repository& objects, const WritingJob& job) {
  return Workbench(objects, job).run();
}

}  // namespace cs::steps
