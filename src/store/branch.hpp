// A git branch used as a database: read its tip, and move it by compare-and-swap. Not thread-safe.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "sys/git/remote.hpp"

namespace cs::store {

class Branch {
 public:
  Branch(std::string name, git::Remote remote);
  Branch(std::string name, git::Repository local);

  bool is_remote() const { return remote_.has_value(); }
  const git::Repository& objects();

  // As last fetched or written; the first call fetches. Nothing where the branch does not exist.
  const std::optional<Sha>& tip();
  void fetch();
  std::optional<std::string> read_file(const std::string& path);

  // Pushes the commit that `prepare` makes in objects(), provided that the branch is still at tip().
  // Otherwise it fetches and calls `prepare` again, which gives nothing once there is nothing to do.
  // A push whose reply was lost may have landed, so `prepare` must notice its own earlier work.
  // True where the last call's commit was pushed.
  bool advance(const std::function<std::optional<Sha>()>& prepare);

  // Exact, but fetches the branch's whole history.
  bool has_ancestor(const Sha& commit);

 private:
  std::optional<std::string> swap_in(const Sha& commit);

  std::string name_;
  std::optional<git::Remote> remote_;
  std::optional<git::Repository> objects_;
  std::optional<Sha> tip_;
  std::set<std::optional<Sha>> tips_held_;
};

}  // namespace cs::store
