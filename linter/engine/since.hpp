// `--since`: what a change brings that its base did not have.
#pragma once

#include "engine/check.hpp"

namespace gpulint {

struct Comparison {
  std::string ref;
  /// Where the policy is, or was; empty to look for the nearest.
  std::string policy_path;
  Rules rules;
  const ModelOptions& model_options;
  const CheckOptions& check_options;
};

/// The nearest policy from the working folder up to the repository's root; empty if there is none.
std::string find_policy(const Workspace& workspace);

/// An empty path gives the default policy.
Policy load_policy(Workspace& workspace, const std::string& path, Rules rules, Diagnostics& diagnostics);

/// Suppresses the findings that the merge base has too, and adds `policy-weakened`. What goes wrong is a problem.
void keep_what_is_new(const Workspace& workspace, const Policy& policy, const Comparison& comparison, Outcome& outcome);

}  // namespace gpulint
