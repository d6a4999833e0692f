// Changes with known defects, and how well reviewers find them.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/review.hpp"

namespace cs {

// Either ratio is absent where it has nothing to divide by.
struct Accuracy {
  std::size_t reported = 0;
  std::size_t right = 0;  // of `reported`
  std::size_t known = 0;
  std::size_t found = 0;  // of `known`

  std::optional<double> precision() const;
  std::optional<double> recall() const;
  Accuracy& operator+=(const Accuracy& other);
};

struct RecordedFinding {
  std::string text;
  std::vector<std::size_t> matches;  // the known issues that it describes
};

struct RecordedPull {
  std::size_t known_issues = 0;
  std::map<std::string, std::vector<RecordedFinding>> reviews;  // by tool
};

struct DefectPlace {
  std::string path;
  int line = 0;  // in the head; 0 for anywhere in the file
  int end_line = 0;
};

struct KnownDefect {
  std::string text;
  std::vector<DefectPlace> places;  // with none, findings are matched to it by text
};

struct EvalCase {
  std::string name;
  std::string repository;  // a folder; empty for the current one
  std::string base;        // the change is the difference between these two revisions
  std::string head;
  std::string title;
  std::vector<std::string> hide;  // changed files that the reviewers are not shown
  std::vector<KnownDefect> defects;
};

// One complete review of a case, as it is saved.
struct EvalRun {
  Review review;
  double seconds = 0;
};

}  // namespace cs
