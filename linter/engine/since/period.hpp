// `report --since`: what changed between a commit and the work tree.
#pragma once

#include "engine/check.hpp"
#include "engine/exception_terms.hpp"
#include "engine/wall_changes.hpp"

namespace gpulint {

struct OpenedFinding {
  enum class Cause : uint8_t { introduced, worsened, exception_ended };
  Finding finding;
  Cause cause;
};

/// Only the first cause is a repair.
struct ClosedFinding {
  enum class Cause : uint8_t { mended, policy_changed, unread };
  /// As the base has it.
  Finding finding;
  Cause cause;
};

/// An exception of the policy, or an inline ignore that is in use.
struct ExceptionChange {
  enum class Kind : uint8_t { granted, changed, expired, withdrawn };
  Kind kind;
  ExceptionTerms terms;
};

constexpr auto names_of(OpenedFinding::Cause /*any*/) {
  return std::array{"introduced", "worsened", "exception-ended"};
}
constexpr auto names_of(ClosedFinding::Cause /*any*/) { return std::array{"mended", "policy-changed", "unread"}; }
constexpr auto names_of(ExceptionChange::Kind /*any*/) {
  return std::array{"granted", "changed", "expired", "withdrawn"};
}

struct ChangedWall {
  std::string cluster;
  Scheduler scheduler;
  WallChange change;
};

/// It holds no span, since the base's files are gone when it is printed.
struct Period {
  std::string ref;
  std::string commit;
  /// The day of that commit, as YYYY-MM-DD.
  std::string start;
  std::vector<OpenedFinding> opened{};
  std::vector<ClosedFinding> closed{};
  std::vector<ChangedWall> walls{};
  /// Whether `walls` was cut short.
  bool has_more_walls = false;
  std::vector<ExceptionChange> exceptions{};
  /// How many of the base's inputs could not be judged.
  size_t unread_in_base = 0;
};

/// One end of a period, checked on its own date.
struct PeriodEnd {
  const Policy& policy;
  const Model& model;
  const Outcome& outcome;
  std::string date;
};

/// `under_base` is what the base's policy finds in today's files.
void compare_ends(const PeriodEnd& before, const PeriodEnd& now, const Outcome& under_base, Period& period);

}  // namespace gpulint
