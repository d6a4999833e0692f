// What the two halves of `doctor` share: the checks of this machine, and those of GitHub.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>

#include "steps/setup/doctor.hpp"

namespace cs::steps {

struct Examination {
  Session& session;
  bool fix = false;
  Config config;
  std::optional<RepoName> hub;                   // where this is a product repository
  std::optional<std::set<std::string>> secrets;  // the names that the workflows can use, if known
  Checkup result;

  void add(std::string check, Health health, std::string detail, std::string remedy = "") {
    result.diagnoses.push_back({std::move(check), health, std::move(detail), std::move(remedy)});
  }

  // An error fails this check alone.
  bool attempt(const std::string& check, const std::string& remedy, const std::function<void()>& run) {
    try {
      run();
      return true;
    } catch (const Error& error) {
      add(check, Health::failed, error.what(), error.kind() == ErrorKind::transient ? "Run doctor again." : remedy);
      return false;
    }
  }
};

void examine_github(Examination& exam);

}  // namespace cs::steps
