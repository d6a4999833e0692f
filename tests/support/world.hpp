// A repository on the GitHub stand-in, two scripted models, and the real binary:
//
//   rig::World world;
//   const auto opened = world.repo.open_pull();
//   world.step(opened).expect();
//   CHECK(world.repo.pull(opened.number).reviews.size() == 1);
#pragma once

#include "standin/github/github.hpp"
#include "standin/models/model_server.hpp"
#include "support/sandbox.hpp"

namespace rig {

class World;

struct JobOptions {
  std::string name = "countersign";
  std::optional<Env> permissions;  // of its GITHUB_TOKEN; nothing: all that one can have
  Path cwd;                        // default: an empty workspace
  Env env;                         // an empty value unsets
};
inline const Env read_only{{"contents", "read"}};

// One Actions run, which GitHub shows as in progress until `finish`.
class ActionsRun {
 public:
  ActionsRun(World& world, const standin::gh::Event& event, const std::string& workflow = "countersign");

  standin::gh::Id id() const { return id_; }
  Result job(const Args& args = {"step"}, const JobOptions& options = {}) const;
  void finish(const std::string& conclusion = "success") const;

  // To run a job in the background: Process process(command), then collect(command, process.wait()).
  Command command(const Args& args = {"step"}, const JobOptions& options = {}) const;
  Result collect(const Command& command, Result result) const;

 private:
  World* world_;
  standin::gh::Event event_;
  standin::Hosted repo_;
  standin::gh::Id id_ = 0;
};

// `run` is the maintainer at a terminal, with a personal GITHUB_TOKEN and GITHUB_REPOSITORY set.
// `step` is a job in Actions, with the job's own token; on a fork's pull request it is read-only and has no secrets.
class World : public Sandbox {
 public:
  explicit World(const Files& files = {{"README.md", "# Shop\n"}}, standin::GitHubOptions options = {});

  standin::GitHub github;
  standin::ModelServer models;
  standin::Hosted repo;  // acme/shop

  void configure(const std::string& toml);  // commits .github/countersign.toml
  void use_pat();                           // COUNTERSIGN_TOKEN, of "automation"
  void use_reviewer();                      // COUNTERSIGN_REVIEWER_TOKEN, of "reviewer"
  void use_app();                           // COUNTERSIGN_APP_ID and its key
  // Clones `repo`, with the stand-in as origin, and moves `cwd` into it. The git program can push from it.
  Checkout clone(const Args& options = {});

  Result step(const standin::gh::Event& event, const Args& flags = {}, const JobOptions& options = {});  // a whole run

  Json state() const { return read_state(repo->path); }
  void write_state(const std::string& text);
  void edit_state(const std::function<void(Json&)>& edit);
};

bool is_secret_name(std::string_view name);           // of a variable that a job has only if its workflow passes it
bool lacks_secrets(const standin::gh::Event& event);  // a fork's or Dependabot's pull request

// The names and values in a $GITHUB_OUTPUT or $GITHUB_ENV file; throws where the runner would.
Env parse_outputs(const std::string& text);

}  // namespace rig
