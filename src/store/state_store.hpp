// state.json on its own branch. Safe to call from several threads.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/state.hpp"
#include "sys/git/remote.hpp"

namespace cs::store {

inline constexpr std::string_view state_branch = "countersign/state";

class StateStore {
 public:
  // In a dry run, updates are seen by this object alone.
  StateStore(git::Remote remote, bool dry_run);
  StateStore(git::Repository local, bool dry_run);
  ~StateStore();

  // A copy of the state as last fetched or written; the first call fetches. No branch is an empty
  // state. A corrupt or newer file is Error(conflict), with how to restore it.
  State read();
  State refresh();

  using Change = std::function<void(State&)>;
  using Pages = std::function<std::vector<git::FileEdit>(const State&)>;

  // Applies `change` to the state as last seen and pushes; after a lost race it fetches and calls
  // `change` again. So `change` must only edit the state and assign its results: those of its last
  // call hold. It takes effect once, even if a push's reply is lost. Where nothing changed, nothing
  // is written and the result is false. `pages` gives files to commit beside state.json.
  bool update(const std::string& message, const Change& change, const Pages& pages = {});

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace cs::store
