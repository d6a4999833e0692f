// GitHub Actions for a World. It reads the workflows on each repository's default branch, applies their
// triggers, conditions, permissions and secrets, and runs the real binary in each job, one job at a time.
//
//   rig::Actions actions(world);
//   world.repo.open_pull();
//   actions.settle();
//   CHECK(actions.jobs.size() == 1);
#pragma once

#include <mutex>

#include "support/world.hpp"

namespace rig {

// A job that got a runner, and so is billed.
struct JobRecord {
  std::string repo;
  std::string workflow;  // its file's name
  std::string name;
  std::string event;  // such as "pull_request.opened"
  bool passed = true;
  Result result;  // of its countersign step, or of the step that failed
};
std::ostream& operator<<(std::ostream& out, const std::vector<JobRecord>& jobs);

Files shipped_workflows();  // as .github/workflows/NAME

class Actions {
 public:
  // Commits the shipped workflows to `world.repo` unless it has some, and forgets the events so far.
  // A repository's secrets and variables are the keys and tokens in `world.env`.
  explicit Actions(World& world);

  void deliver(const standin::gh::Event& event);  // the runs that it starts, but not what follows from them
  void settle();                                  // delivers events until there are none; throws if that never happens
  void pass_a_day();                              // each schedule, as often as it fires in a day, then `settle`
  Result run_step(const Command& command);        // any command, as the step that `kill_job` reaches
  void kill_job();                                // for a server's hook: SIGKILL for the step that is running

  std::vector<JobRecord> jobs;
  std::function<void(const JobRecord&)> on_job;
  // If set, CI ends on each open pull request's head once our jobs are idle. Repo::ci ends before they start.
  std::function<standin::gh::Job(const std::string& sha)> slow_ci;

 private:
  struct Run;
  const Json& workflows_of(const standin::Hosted& repo);
  bool finish_slow_ci();

  World& world_;
  std::map<std::string, Json> workflows_;  // by commit
  std::mutex mutex_;
  Process* running_ = nullptr;
};

}  // namespace rig
