// Puts questions to the reviewers of one review, and keeps account of what each used and said.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <mutex>

#include "agents/ask.hpp"
#include "steps/review/work.hpp"
#include "sys/files.hpp"

namespace cs::steps {

class Panel {
 public:
  Panel(const ReviewWork& work, const Review& outline, double max_cost);

  using Accept = std::function<void(const json::View&)>;
  enum class Try { first, smaller };
  enum class Outcome { answered, ask_smaller, failed };

  // An answer that was paid for before is used again. Only a first try gives `ask_smaller`.
  Outcome ask(std::size_t reviewer, review::Round round, std::string prompt, Try attempt, const Accept& accept);

  // Runs task(reviewer, 0) to task(reviewer, counts[reviewer] - 1), for all reviewers at once.
  void for_each(const std::vector<std::size_t>& counts,
                const std::function<void(std::size_t, std::size_t)>& task) const;

  void report(std::size_t reviewer, std::string_view what) const;

  // These are for when no question is under way.
  bool is_void(std::size_t reviewer) const { return seats_[reviewer].voided; }
  bool any_failed() const;
  void account(Review& review) const;  // usage and failures; where it is incomplete, the answers too

 private:
  struct Seat {
    ReviewerRun run;
    std::map<std::string, std::string> answers;
    int failures = 0;
    bool stopped = false;  // further questions would fail too
    bool voided = false;   // it changed its copy of the code
    std::mutex tree_mutex;
    std::unique_ptr<sys::TempDir> tree;  // for a CLI
  };

  agents::Answer call(std::size_t reviewer, review::Round round, std::string prompt, const Accept& accept);
  std::optional<std::string> tampering(const Seat& seat) const;

  const ReviewWork& work_;
  agents::Meter meter_;
  std::mutex mutex_;
  std::deque<Seat> seats_;
};

}  // namespace cs::steps
