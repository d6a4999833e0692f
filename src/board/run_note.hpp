// What this clone remembers of a ticket's run, so that the next run can clear up after a kill.
// It is written before each thing that it describes. It never stands in for GitHub's record.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "board/lock.hpp"
#include "core/ids.hpp"
#include "core/names.hpp"
#include "core/time.hpp"

namespace cs::board {

enum class Activity { none, arranging, writing, updating, testing, reviewing };
constexpr auto names(Activity) {
  return std::to_array<std::string_view>({"none", "arranging", "writing", "updating", "testing", "reviewing"});
}

struct RunNote {
  std::string branch;  // kept, since the ticket's name may change
  Time started_at;
  int ignored_pull = 0;  // closed before this run began

  Activity activity = Activity::none;
  Sha commit;           // where the activity leaves the branch if it is cut short
  std::string process;  // the last child's mark
  std::string lease;
  int subject = 0;  // the pull request that the lease or the review is on

  bool unfinished = false;  // what is uncommitted in the worktree is an agent's work
  std::vector<AgentName> writers;
  std::set<std::string> identities;  // of the writers, with their models
  Sha written;                       // the last commit made from an agent's work
  double implement_usd = 0;
  std::string tested;  // the last commit and command that passed
};

// An empty one where there is none.
RunNote read_run_note(const sys::Path& git_dir, const std::string& plain_id);

// Only one process at a time has a ticket's note, which is what keeps two runs apart.
class RunNoteFile {
 public:
  RunNoteFile(const sys::Path& git_dir, const std::string& plain_id);
  bool try_lock() const { return lock_.try_lock(); }

  void write(const RunNote& note) const;
  void remove() const;

 private:
  sys::Path path_;
  KernelLock lock_;
};

}  // namespace cs::board
