// `--since`: what a change brings that its base did not have.
#pragma once

#include "engine/check.hpp"
#include "engine/session.hpp"

namespace gpulint {

/// How the work tree was read and checked, and what to compare it with.
struct Comparison {
  std::string ref;
  Rules rules;
  const SessionOptions& session_options;
  const CheckOptions& check_options;
};

/// Suppresses the findings that the merge base has too, and adds `policy-weakened`. What goes wrong is a problem.
void keep_what_is_new(const Session& session, const Comparison& comparison, Outcome& outcome);

}  // namespace gpulint
