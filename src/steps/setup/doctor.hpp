// Checks an install from end to end. Nothing is written without `fix`, and no model is paid.
#pragma once

#include <string>
#include <vector>

#include "core/names.hpp"
#include "steps/session.hpp"

namespace cs::steps {

enum class Health { ok, fixed, skipped, warning, failed };
constexpr auto names(Health) {
  return std::to_array<std::string_view>({"ok", "fixed", "skipped", "warning", "failed"});
}

struct Diagnosis {
  std::string check;
  Health health = Health::ok;
  std::string detail;
  std::string fix;  // for each warning and failure
};

enum class InstallTier { unknown, review, writing, product };
constexpr auto names(InstallTier) {
  return std::to_array<std::string_view>({"unknown", "review-and-merge", "unattended-writing", "product"});
}

struct Checkup {
  std::vector<Diagnosis> diagnoses;
  InstallTier tier = InstallTier::unknown;
};

Checkup doctor(Session& session, bool fix);

}  // namespace cs::steps
