// `--since`: what a change brings that its base did not have.
#pragma once

#include "engine/baseline.hpp"
#include "engine/session.hpp"

namespace gpulint {

/// How the work tree was read and checked, and what to compare it with.
struct Comparison {
  std::string ref;
  Rules rules;
  const SessionOptions& session_options;
  const CheckOptions& check_options;
  /// Absolute, with no link followed, since a change can put a link in a file's place. Empty if the flag is not given.
  std::string policy_as_written{};
  std::string baseline{};
};

/// Whether the policy of the merge base has `render` on, without which no change may have helm run. False if there is
/// no such commit. `policy_as_written` is as in Comparison.
bool base_policy_renders(const std::string& ref, Rules rules, SessionOptions options,
                         const std::string& policy_as_written);

/// Suppresses the findings that the merge base has too, and adds those about the change itself. What goes wrong is a
/// problem. Gives the baseline as the base has it, if that must take the place of the work tree's.
std::optional<Baseline> keep_what_is_new(const Session& session, const Comparison& comparison, Outcome& outcome);

/// Sets the outcome's `period`: how the files have changed since the merge base. What goes wrong is a problem.
void add_period(const Session& session, const Comparison& comparison, Outcome& outcome);

}  // namespace gpulint
