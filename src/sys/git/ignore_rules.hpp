// Which new files git would ignore. libgit2 drops a "!name" rule that undoes a rule of another
// .gitignore, and a new file would then be left out of a commit in silence.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sys/git/repository.hpp"

namespace cs::git {

class IgnoreRules {
 public:
  explicit IgnoreRules(const Repository& repository);  // its core.excludesFile and info/exclude

  // Adds those of `folder`, which is empty or ends in a slash, before any path in it is asked about.
  void enter(const sys::Path& top, const std::string& folder);
  void leave(const std::string& folder);

  // A folder's path ends in a slash. The folders above it must not be ignored.
  bool ignores(std::string_view path) const;

 private:
  struct Rule {
    std::string folder;
    std::string pattern;
    bool negated = false;
  };
  void read(const sys::Path& file, const std::string& folder);

  std::vector<Rule> rules_;  // the last that matches decides
};

}  // namespace cs::git
