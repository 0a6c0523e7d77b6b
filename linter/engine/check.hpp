// Runs the rules on a survey.
#pragma once

#include "engine/finding.hpp"
#include "engine/rule.hpp"

namespace gpulint {

/// What one rule examined, over all clusters.
struct Coverage {
  std::vector<Subject> subjects{};
  /// Set if the rule applies to no cluster: why not.
  std::string inapplicable{};
  bool switched_off = false;
};

struct Outcome {
  /// Errors first, then by rule and place.
  std::vector<Finding> findings{};
  std::vector<Finding> suppressed{};
  Diagnostics diagnostics{};
  /// By rule id; filled only for an audit.
  std::map<std::string, Coverage, std::less<>> coverage{};

  /// Under `--since`, the `fail-on` of the base's policy.
  std::string base_fail_on{};

  size_t files = 0;
  size_t gpu_workloads = 0;
  size_t tenants = 0;
  size_t clusters = 0;
  /// If files were given to clusters by a guess: each cluster's name, and the absolute paths that would settle it.
  std::vector<std::pair<std::string, Strings>> guessed_clusters{};
};

struct CheckOptions {
  /// YYYY-MM-DD, for expiry dates.
  std::string date;
  bool audits = false;
  /// False shows what the exceptions and inline ignores hide.
  bool honours_exceptions = true;
};

Outcome check(const Model& survey, const Policy& policy, Rules rules, const CheckOptions& options);

/// Turns a fault into a finding of this rule, at the severity that the policy gives it. Nothing if the rule is off.
std::optional<Finding> make_finding(const Fault& fault, std::string_view rule, Severity usual, const Policy& policy);

/// Puts findings in the order of `Outcome::findings`.
void sort_findings(std::vector<Finding>& findings);

/// Replaces each `fingerprint`, which holds the cluster's name if the policy gives one, with the real one.
void add_fingerprints(std::vector<Finding>& findings);

/// Moves findings that have been given a suppression from `findings` to `suppressed`.
void set_aside_suppressed(Outcome& outcome);

}  // namespace gpulint
