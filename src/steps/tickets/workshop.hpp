// One ticket's worktree and branch, held by one process. Commits on the branch are a person's or
// have passed the guard and the tests; what an agent has not finished stays uncommitted.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "board/run_note.hpp"
#include "github/opening.hpp"
#include "steps/tickets/job.hpp"
#include "sys/git/worktree.hpp"

namespace cs::steps::runner {

class Workshop {
 public:
  Workshop(Session& session, const Checkout& checkout, const Job& job);

  // False where another process has the ticket.
  bool enter();
  // Clears up after a run that was killed: its processes, its lease, and what it left half done in the worktree.
  void recover();

  board::RunNote& note() { return note_; }
  void save() const { file_.write(note_); }
  void forget() const { file_.remove(); }
  void begin(board::Activity activity, const Sha& commit = {});
  void end() { begin(board::Activity::none); }
  void note_child(int group);

  const git::Repository& repository() const { return checkout_.repository; }
  const sys::Path& folder() const { return folder_; }
  const Sha& base_tip();  // of the default branch, fetched

  // Makes the worktree if need be, and brings it up to the branch on GitHub, or to `at`.
  void prepare(const std::optional<Sha>& at = std::nullopt);
  // Opens the worktree if there is one, and changes nothing.
  void look_at(const std::string& branch) { worktree_ = git::Worktree::open(repository(), folder_, branch); }
  const git::Worktree& worktree() const;
  Sha head() const { return worktree().head(); }
  bool has_commits();
  bool is_clean() const { return worktree().uncommitted().empty(); }
  void require_clean() const;
  // Moves the branch, and makes the files those of `commit`.
  void switch_to(const Sha& commit);

  // The end of the output where the checks fail. A commit that has passed is tested again only on request.
  std::optional<std::string> test(Seconds timeout, bool again = false);
  void note_tested() { note_.tested = test_mark(); }
  std::string check_line() const;

  // The branch's open pull request, else its newest. Throws where GitHub cannot say.
  std::optional<github::BranchPull> find_pull(const std::string& branch);
  void push();                     // never by force
  github::BranchPull open_pull();  // or finds the open one

  // Removes the worktree and, after a merge, the branch here and on GitHub. What holds work that
  // the pull request lacks is kept.
  void clear_away(const std::string& branch, const github::BranchPull& pull);

 private:
  void free_leases();
  void keep_copy_of_changes(const Sha& commit) const;
  bool contains(const Sha& commit, const Sha& ancestor) const;
  std::string test_mark() const;
  git::Remote remote() const { return session_.remote(session_.home()); }

  Session& session_;
  const Checkout& checkout_;
  const Job& job_;
  sys::Path folder_;
  board::RunNoteFile file_;
  board::RunNote note_;
  std::optional<git::Worktree> worktree_;
  std::optional<Sha> base_tip_;
  std::optional<Sha> pushed_;  // the branch on GitHub, as last seen
};

}  // namespace cs::steps::runner
